with matched as (
    select distinct stay_id
    from {{ ref('int_windowed_readings') }}
    where source = 'measurements' and not is_later and status not in ('outside_cohort', 'outside_window')
)

select stays.stay_number
from {{ ref('int_source_stays') }} as stays
inner join matched on stays.stay_id = matched.stay_id
