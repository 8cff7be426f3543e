with draws as (
    select field_id, min(row_number) as first_row_number
    from {{ ref('int_reading_fates') }}
    where source = 'measurements' and status = 'used'
    group by position, field_id, code_number, hours
    having min(value) <> max(value)
)

select fields.name as field, count(*) as n_draws, min(draws.first_row_number) as first_row_number
from draws
inner join {{ source('landed', 'study_fields') }} as fields on draws.field_id = fields.field_id
-- Two amounts at one time, such as two drains', add up.
where fields.take <> 'sum'
group by fields.name
