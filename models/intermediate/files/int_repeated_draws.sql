-- Counting first needs a third of the memory and time, since few readings share their time.
with shared_times as (
    select stays.stay_number, readings.code_number, readings.hours
    from {{ ref('int_windowed_readings') }} as readings
    inner join {{ ref('int_source_stays') }} as stays on readings.stay_id = stays.stay_id
    where readings.source = 'measurements' and readings.status = 'used'
    group by stays.stay_number, readings.code_number, readings.hours
    having count(*) > 1
)

select stays.stay_number, fields.name as field, min(readings.row_number) as first_row_number
from shared_times
inner join {{ ref('int_source_stays') }} as stays on shared_times.stay_number = stays.stay_number
inner join {{ ref('int_windowed_readings') }} as readings
    on
        stays.stay_id = readings.stay_id
        and shared_times.code_number = readings.code_number
        and shared_times.hours = readings.hours
inner join {{ source('landed', 'study_fields') }} as fields on readings.field_id = fields.field_id
-- Two amounts at one time, such as two drains', add up.
where readings.source = 'measurements' and readings.status = 'used' and fields.take <> 'sum'
group by stays.stay_number, fields.name, readings.code_number, readings.hours
having min(readings.value) <> max(readings.value)
