select stay_id, event, status, days, hours
from {{ staged('outcomes') }}
