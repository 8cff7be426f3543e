{{ config(materialized='view') }}

with matched as (
    select distinct position
    from {{ ref('int_reading_fates') }}
    where source = 'measurements' and not is_later and status not in ('outside_cohort', 'outside_window')
)

select stays.position, matched.position is not null as has_readings
from {{ ref('int_stays') }} as stays
left join matched on stays.position = matched.position
