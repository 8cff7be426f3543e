{{ config(materialized='view') }}

select
    readings.source,
    readings.file_number,
    readings.row_number,
    stays.position,
    readings.field_id,
    readings.is_later or {{ in_later_window('readings.hours', 'settings') }} as is_later,
    readings.hours,
    readings.value,
    readings.qualifier,
    readings.level,
    readings.raw_value,
    case
        when stays.position is null then 'outside_cohort'
        when readings.status = 'ambiguous_time_zone' then readings.status
        when
            not {{ in_window('readings.hours', 'settings') }}
            and not {{ in_later_window('readings.hours', 'settings') }}
            then 'outside_window'
        else readings.status
    end as status
from {{ ref('stg_files__readings') }} as readings
cross join {{ study('settings') }} as settings
left join {{ ref('int_stays') }} as stays on readings.stay_id = stays.stay_id
