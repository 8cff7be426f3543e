select stay_id, concept, started_at, ended_at, rate
from {{ ref('stg_records__treatments') }}
