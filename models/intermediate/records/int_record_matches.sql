with scored as (
    select distinct stay_id from {{ ref('sofa_hourly') }}
    where n_organs_measured > 0
)

select count(*) as n_stays, count(scored.stay_id) as n_matched
from {{ ref('core_record_stays') }} as stays
left join scored on stays.stay_id = scored.stay_id
