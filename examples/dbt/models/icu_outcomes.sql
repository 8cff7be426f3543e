select
    admission_id as stay_id,
    case when died_at is null then 'no_event' else 'event' end as status,
    coalesce(died_at, last_seen_at) as followed_until
from {{ ref('synthetic_admissions') }}
