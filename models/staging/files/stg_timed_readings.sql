{{ config(materialized='ephemeral') }}

-- A time that its file stores as a number or a timestamp stands as it is. Any other was parsed from its text.
select
    readings.file_number,
    readings.row_number,
    readings.stay_id,
    readings.field_id,
    readings.code_number,
    readings.raw_value,
    readings.raw_unit,
    readings.number,
    readings.raw_time,
    readings.raw_entered,
    readings.is_utc,
    readings.day_number is not null as is_typed_moment,
    times.status as time_status,
    coalesce({{ in_hours('readings.elapsed', 'time_field.name') }}, times.hours) as hours,
    coalesce(readings.day_number, times.day_number) as day_number,
    coalesce(readings.clock_seconds, times.clock_seconds) as clock_seconds,
    case
        when readings.day_number is null then times.zone_seconds
        when readings.is_utc then 0
        else {{ zone_offset('readings.day_number * 86400 + readings.clock_seconds', 'offsets') }}
    end as zone_seconds
from {{ source('landed', 'raw_readings') }} as readings
inner join {{ ref('stg_reading_times') }} as times on readings.raw_time = times.raw_time
inner join {{ source('landed', 'study_fields') }} as time_field on time_field.role = 'time'
left join {{ source('landed', 'zone_offsets') }} as offsets on floor(readings.day_number / 7) = offsets.week_number
