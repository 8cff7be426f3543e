-- Millions of cells hold a few thousand different texts, so each text is parsed once and joined back.
with cells as (
    select 'stays' as source, field_id, raw_value, '' as raw_unit
    from {{ source('landed', 'raw_stay_cells') }}
    union all
    select 'measurements' as source, field_id, raw_value, raw_unit
    from {{ source('landed', 'raw_readings') }}
    union all
    select 'measurements' as source, settings.time_field_id as field_id, readings.raw_time as raw_value, '' as raw_unit
    from {{ source('landed', 'raw_readings') }} as readings
    cross join {{ source('landed', 'study_settings') }} as settings
),

counted as (
    select source, field_id, raw_value, raw_unit, count(*) as n_cells
    from cells
    group by source, field_id, raw_value, raw_unit
),

plain_cells as (
    select *, {{ plain_text('raw_value') }} as plain
    from counted
),

cleaned as (
    select *, {{ code_key('plain') }} as code
    from plain_cells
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
    cleaned.plain,
    cleaned.code,
    coalesce(declared.meaning, case when {{ means_missing('cleaned.plain') }} then 'missing' else '' end) as meaning
from cleaned
left join declared
    on cleaned.source = declared.source and cleaned.field_id = declared.field_id and cleaned.code = declared.code
