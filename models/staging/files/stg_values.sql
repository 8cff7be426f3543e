{% set no_verbal_score = '^[0-9]{1,2}[ (-]*[nv]?t[)]?$|[0-9][ ,;/+-]*v[ :=]?[1(-]*(t|nt|et|ett)([^a-z]|m|$)' %}
{% set not_assessable = 'ha?emoly|clott|insufficient|lipa?emi|icter|unable|cancel|pending|intubat|trach|sedat'
    ~ '|not? (done|assess|test|measur|sample|result)|^(qns|tnp|nd|nt|uta)$' %}

with with_levels as (
    select distinct field_id
    from {{ source('landed', 'study_spellings') }}
    where meaning like 'level:%'
),

units as (
    select
        field_id,
        {{ unit_key('spelling') }} as unit_key,
        min(multiply_by) as multiply_by,
        min(divide_by) as divide_by,
        min(subtract_first) as subtract_first
    from {{ source('landed', 'study_units') }}
    group by field_id, {{ unit_key('spelling') }}
),

cells as (
    select
        spellings.source,
        spellings.field_id,
        spellings.raw_value,
        spellings.raw_unit,
        spellings.n_cells,
        spellings.plain,
        spellings.meaning,
        coalesce(fields.catalogue_marker, fields.name) as marker,
        fields.plausible_low,
        fields.plausible_high,
        numbers.number,
        numbers.is_ambiguous,
        numbers.qualifier,
        numbers.suffix,
        with_levels.field_id is not null as has_levels,
        case
            when spellings.meaning like 'level:%' then {{ code_key(plain_text('substr(spellings.meaning, 7)')) }}
            when fields.kind = 'code' and with_levels.field_id is null then spellings.code
        end as level,
        -- A unit in the cell beats the unit column, which beats the study file's unit, whose key is ''.
        case
            when numbers.suffix <> '' then numbers.suffix
            when fields.unit = '' or spellings.raw_unit = '' then ''
            when {{ means_missing(plain_text('spellings.raw_unit')) }} then ''
            else {{ unit_key('spellings.raw_unit') }}
        end as unit_key,
        case
            when fields.unit <> '' or numbers.number is null then null
            when not {{ means_missing(plain_text('spellings.raw_unit')) }} then {{ unit_key('spellings.raw_unit') }}
        end as undeclared_unit
    from {{ ref('stg_spellings') }} as spellings
    inner join {{ source('landed', 'study_fields') }} as fields on spellings.field_id = fields.field_id
    left join with_levels on spellings.field_id = with_levels.field_id
    left join {{ ref('stg_numbers') }} as numbers
        on
            spellings.source = numbers.source
            and spellings.field_id = numbers.field_id
            and spellings.raw_value = numbers.raw_value
            and spellings.raw_unit = numbers.raw_unit
    where fields.kind in ('number', 'code')
),

-- A variable without a unit of its own cannot be converted, so only the unit that most of its readings have is used.
undeclared_units as (
    select
        field_id,
        undeclared_unit,
        row_number() over (partition by field_id order by sum(n_cells) desc, undeclared_unit asc) as place
    from cells
    where undeclared_unit is not null
    group by field_id, undeclared_unit
),

converted as (
    select
        cells.*,
        units.multiply_by,
        units.divide_by,
        units.subtract_first,
        case
            when units.unit_key is null or undeclared_units.place > 1 then null
            else {{ in_canonical_unit('cells.number', 'units') }}
        end as value
    from cells
    left join undeclared_units
        on cells.field_id = undeclared_units.field_id and cells.undeclared_unit = undeclared_units.undeclared_unit
    left join units on cells.field_id = units.field_id and cells.unit_key = units.unit_key
),

checked as (
    select
        *,
        case
            when meaning = 'missing' then 'missing'
            when level is not null then 'used'
            when has_levels then 'unknown_level'
            when marker in ('gcs', 'gcs_verbal') and {{ matches('plain', no_verbal_score) }}
                then 'verbal_not_assessable'
            when value is null and {{ matches('plain', not_assessable) }} then 'not_assessable'
            when is_ambiguous then 'ambiguous_decimal'
            when number is null or (value is null and suffix <> '') then 'unreadable'
            when value is null then 'unknown_unit'
            when {{ is_implausible('value') }} then 'implausible'
            else 'used'
        end as status
    from converted
)

select
    source,
    field_id,
    raw_value,
    raw_unit,
    n_cells,
    status,
    meaning,
    number,
    case when status = 'used' then value end as value,
    case when status = 'used' then qualifier end as qualifier,
    case when status = 'used' then level end as level,
    multiply_by,
    divide_by,
    subtract_first,
    plausible_low,
    plausible_high
from checked
