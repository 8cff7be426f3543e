{% set number = '^(<=|>=|<|>|≤|≥)? *([+-]?)([0-9.,]+(?: [0-9]{3}[0-9.,]*)*)(e[+-]?[0-9]+)? *(.*)$' %}
{% set flagged = '^(.*[0-9]|.*[^/ ] ) *[(]?(?:hh?|ll?|high|low|↑|↓)[)]?[*!]?$' %}

with texts as (
    select
        spellings.source,
        spellings.field_id,
        spellings.raw_value,
        spellings.raw_unit,
        spellings.n_cells,
        -- Elsewhere an H or an L is hours or litres, as in oxygen at 2 L.
        fields.role = 'marker' and fields.name <> 'fio2' and known.marker is not null as may_be_flagged,
        -- The Swiss group thousands with an apostrophe.
        translate(spellings.plain, concat('’', chr(39)), '  ') as spaced
    from {{ ref('stg_spellings') }} as spellings
    inner join {{ source('landed', 'study_fields') }} as fields on spellings.field_id = fields.field_id
    left join {{ ref('marker_catalogue') }} as known on fields.name = known.marker
    where fields.kind = 'number' and spellings.meaning <> 'missing'
),

-- Most texts are plain digits, and need no taking apart.
screened as (
    select *, {{ matches('spaced', '^[0-9]+([.][0-9]+)?$') }} as is_plain
    from texts
),

-- A laboratory's flag for a high or low result, as in 2.5 H, says nothing that the number does not.
unflagged as (
    select
        *,
        case
            when is_plain or not may_be_flagged then spaced
            else coalesce(nullif(regexp_extract(spaced, '{{ flagged }}', 1), ''), spaced)
        end as bare
    from screened
),

parts as (
    select
        *,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 1) end as bound,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 2) end as sign,
        case when is_plain then bare else regexp_extract(bare, '{{ number }}', 3) end as digits,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 4) end as exponent,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 5) end as suffix
    from unflagged
),

both_readings as (
    select
        *,
        case
            when is_plain then try_cast(digits as double)
            when {{ matches('digits', '^([0-9]*|[1-9][0-9]{0,2}([ ,][0-9]{3})+)([.][0-9]*)?$') }}
                then try_cast(concat(sign, translate(digits, ', ', ''), exponent) as double)
        end as with_point,
        case
            when {{ matches('digits', '^([0-9]*|[1-9][0-9]{0,2}([ .][0-9]{3})+)(,[0-9]+)?$') }}
                then try_cast(concat(sign, translate(digits, ',. ', '.'), exponent) as double)
        end as with_comma
    from parts
),

-- 1,250 and 1.250 can be read both ways. The cells that cannot, in the column or else in the file, settle them.
evidence as (
    select
        source,
        field_id,
        sum(case when suffix = '' and with_point is not null and with_comma is null then n_cells else 0 end) as n_point,
        sum(case when suffix = '' and with_comma is not null and with_point is null then n_cells else 0 end) as n_comma,
        sum(case when with_point = with_comma then n_cells when with_point <> with_comma then -n_cells end) > 0
            as is_mostly_whole
    from both_readings
    group by source, field_id
),

file_evidence as (
    select
        *,
        sum(n_point) over (partition by source) as n_point_in_file,
        sum(n_comma) over (partition by source) as n_comma_in_file
    from evidence
),

-- A few cells typed with the other mark do not overrule the file.
weighed_evidence as (
    select
        *,
        n_point + n_comma >= 5
        or (n_point + n_comma > 0 and sign(n_point - n_comma) * sign(n_point_in_file - n_comma_in_file) >= 0)
            as column_decides
    from file_evidence
),

pooled_evidence as (
    select
        source,
        field_id,
        is_mostly_whole,
        case when column_decides then n_point else n_point_in_file end as n_point,
        case when column_decides then n_comma else n_comma_in_file end as n_comma
    from weighed_evidence
),

decided as (
    select
        cells.*,
        case
            when cells.with_point is null then cells.with_comma
            when cells.with_comma is null or cells.with_point = cells.with_comma then cells.with_point
            when sources.decimal_mark = 'point' then cells.with_point
            when sources.decimal_mark = 'comma' then cells.with_comma
            when seen.n_point > 0 and seen.n_comma = 0 then cells.with_point
            when seen.n_comma > 0 and seen.n_point = 0 then cells.with_comma
            when cells.digits like '%,%' and seen.n_comma > 9 * seen.n_point then cells.with_comma
            when cells.digits like '%.%' and seen.n_point > 9 * seen.n_comma then cells.with_point
            when cells.digits like '%.%' and seen.n_comma = 0 and not seen.is_mostly_whole then cells.with_point
        end as number
    from both_readings as cells
    inner join pooled_evidence as seen on cells.source = seen.source and cells.field_id = seen.field_id
    inner join {{ source('landed', 'raw_sources') }} as sources on cells.source = sources.source
)

select
    source,
    field_id,
    raw_value,
    raw_unit,
    case when abs(number) < 1e30 then number end as number,
    number is null and with_point is not null as is_ambiguous,
    case
        when bound = '≤' then '<='
        when bound = '≥' or suffix = '+' then '>='
        else nullif(bound, '')
    end as qualifier,
    case when suffix in ('', '+') then '' else {{ unit_key('suffix') }} end as suffix
from decided
