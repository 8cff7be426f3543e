select stay_id, concept, start_hours, end_hours, rate
from {{ staged('interventions') }}
