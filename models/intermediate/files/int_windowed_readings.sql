{{ config(materialized='view') }}

select
    readings.source,
    readings.file_number,
    readings.row_number,
    readings.stay_id,
    readings.field_id,
    readings.code_number,
    readings.is_later or {{ in_later_window('readings.hours', 'settings') }} as is_later,
    readings.hours,
    readings.value,
    readings.raw_value,
    readings.unknown_unit,
    readings.status as parsed_status,
    case
        when readings.status = 'ambiguous_time_zone' then readings.status
        when
            not {{ in_window('readings.hours', 'settings') }}
            and not {{ in_later_window('readings.hours', 'settings') }}
            then 'outside_window'
        else readings.status
    end as status
from {{ variable_readings() }} as readings
cross join {{ study('settings') }} as settings
