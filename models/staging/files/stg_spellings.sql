-- Millions of cells hold a few thousand different texts, so each text is parsed once and joined back.
with cells as (
    select 'stays' as source, field_id, raw_value, raw_unit
    from {{ source('landed', 'raw_stay_cells') }}
    union all
    select 'measurements' as source, field_id, raw_value, raw_unit
    from {{ source('landed', 'raw_readings') }}
    union all
    select 'measurements' as source, settings.time_field_id as field_id, readings.raw_time as raw_value, '' as raw_unit
    from {{ source('landed', 'raw_readings') }} as readings
    cross join {{ source('landed', 'study_settings') }} as settings
    union all
    select 'measurements' as source, fields.field_id, readings.raw_entered as raw_value, '' as raw_unit
    from {{ source('landed', 'raw_readings') }} as readings
    inner join {{ source('landed', 'study_fields') }} as fields on fields.role = 'entered'
    {% if record_format() == 'tables' %}
        union all
        select source, field_id, raw_value, raw_unit from {{ ref('stg_tables__cells') }}
    {% endif %}
),

counted as (
    select source, field_id, raw_value, raw_unit, count(*) as n_cells
    from cells
    group by source, field_id, raw_value, raw_unit
),

-- In numbers and dates, a full-width or other form of a character counts as the character itself.
plain_cells as (
    select
        counted.*,
        fields.kind,
        case
            when {{ matches('counted.raw_value', '^[ -~]*$') }} then lower(trim(counted.raw_value))
            when fields.kind = 'code' then {{ plain_text('counted.raw_value') }}
            else {{ plain_text('translate(counted.raw_value, forms.written, forms.plain)') }}
        end as plain
    from counted
    inner join {{ source('landed', 'study_fields') }} as fields on counted.field_id = fields.field_id
    cross join {{ source('landed', 'unicode_forms') }} as forms
),

-- Where a date comes with a column of times, the date alone says whether it is missing.
first_cells as (
    select *, case when kind = 'date' then split_part(plain, ' @ ', 1) else plain end as first_cell
    from plain_cells
),

cleaned as (
    select *, {{ code_key('first_cell') }} as code
    from first_cells
),

declared as (
    select
        source,
        field_id,
        {{ code_key(plain_text('spelling')) }} as code,
        -- The outcome's own codes win over a spelling of "missing" that is meant for the rest of the file.
        case
            when count(distinct nullif(meaning, 'missing')) > 1 then 'contradictory'
            else coalesce(min(nullif(meaning, 'missing')), 'missing')
        end as meaning
    from {{ source('landed', 'study_spellings') }}
    group by source, field_id, {{ code_key(plain_text('spelling')) }}
)

select
    cleaned.source,
    cleaned.field_id,
    cleaned.raw_value,
    cleaned.raw_unit,
    cleaned.n_cells,
    cleaned.kind,
    cleaned.plain,
    cleaned.code,
    coalesce(declared.meaning, case when {{ means_missing('cleaned.first_cell') }} then 'missing' else '' end)
        as meaning
from cleaned
left join declared
    on cleaned.source = declared.source and cleaned.field_id = declared.field_id and cleaned.code = declared.code
