-- Counting first needs a third of the memory and time, since few readings share their time.
with shared_times as (
    select position, code_number, hours
    from {{ ref('int_reading_fates') }}
    where source = 'measurements' and status = 'used'
    group by position, code_number, hours
    having count(*) > 1
),

draws as (
    select readings.field_id, min(readings.row_number) as first_row_number
    from {{ ref('int_reading_fates') }} as readings
    inner join shared_times
        on
            readings.position = shared_times.position
            and readings.code_number = shared_times.code_number
            and readings.hours = shared_times.hours
    where readings.source = 'measurements' and readings.status = 'used'
    group by readings.position, readings.field_id, readings.code_number, readings.hours
    having min(readings.value) <> max(readings.value)
)

select fields.name as field, count(*) as n_draws, min(draws.first_row_number) as first_row_number
from draws
inner join {{ source('landed', 'study_fields') }} as fields on draws.field_id = fields.field_id
-- Two amounts at one time, such as two drains', add up.
where fields.take <> 'sum'
group by fields.name
