{% set columns = 'scorer, stay_id, hour, risk_score, probability, in_sample, alert, n_readings, n_markers' %}

select {{ columns }}, cast(null as string) as tipping_marker
from {{ source('course', 'course_trajectories') }}
union all
select {{ columns }}, tipping_marker
from {{ source('course_by_hour', 'index_trajectories') }}
