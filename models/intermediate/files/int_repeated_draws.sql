with readings as (
    select
        stays.stay_number,
        readings.field_id,
        readings.code_number,
        readings.hours,
        readings.value,
        readings.row_number
    from {{ ref('int_windowed_readings') }} as readings
    inner join {{ ref('int_source_stays') }} as stays on readings.stay_id = stays.stay_id
    where readings.source = 'measurements' and readings.status = 'used'
),

-- Counting first needs a third of the memory and time, since few readings share their time.
shared_times as (
    select stay_number, code_number, hours
    from readings
    group by stay_number, code_number, hours
    having count(*) > 1
)

select readings.stay_number, fields.name as field, min(readings.row_number) as first_row_number
from readings
inner join shared_times
    on
        readings.stay_number = shared_times.stay_number
        and readings.code_number = shared_times.code_number
        and readings.hours = shared_times.hours
inner join {{ source('landed', 'study_fields') }} as fields on readings.field_id = fields.field_id
-- Two amounts at one time, such as two drains', add up.
where fields.take <> 'sum'
group by readings.stay_number, fields.name, readings.code_number, readings.hours
having min(readings.value) <> max(readings.value)
