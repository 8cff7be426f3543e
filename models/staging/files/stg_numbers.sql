{% set number = '^(<=|>=|<|>|=)? *([+-]?)([0-9.,]+(?: [0-9]{3}[0-9.,]*)*)(e[+-]?[0-9]+)? *(.*)$' %}

with texts as (
    select
        spellings.source,
        spellings.field_id,
        spellings.raw_value,
        spellings.raw_unit,
        spellings.n_cells,
        fields.unit = '' and fields.role in ('marker', 'covariate', 'comparator') as has_no_unit,
        fields.plausible_high,
        coalesce(rewritten.bare, spellings.plain) as bare
    from {{ ref('stg_spellings') }} as spellings
    inner join {{ source('landed', 'study_fields') }} as fields on spellings.field_id = fields.field_id
    left join {{ ref('stg_number_texts') }} as rewritten
        on
            spellings.source = rewritten.source
            and spellings.field_id = rewritten.field_id
            and spellings.plain = rewritten.plain
    where fields.kind = 'number' and spellings.meaning <> 'missing'
),

-- Most texts are plain digits, and need no taking apart.
screened as (
    select *, {{ matches('bare', '^[0-9]+([.][0-9]+)?$') }} as is_plain
    from texts
),

parts as (
    select
        *,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 1) end as bound,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 2) end as sign,
        case when is_plain then bare else regexp_extract(bare, '{{ number }}', 3) end as digits,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 4) end as exponent,
        case when is_plain then '' else regexp_extract(bare, '{{ number }}', 5) end as suffix
    from screened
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
            as is_mostly_whole,
        coalesce(max(case when suffix = '' then coalesce(with_point, with_comma) end), 0) <= 1 as may_be_shares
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
        may_be_shares,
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
        end as number,
        -- Where there is no unit to convert to, 35% is 35 if the range is one of percentages, and otherwise 0.35.
        case
            when cells.suffix <> '%' or not cells.has_no_unit then null
            when cells.plausible_high >= 10 then 1
            when seen.may_be_shares then 100
        end as percent_divisor
    from both_readings as cells
    inner join pooled_evidence as seen on cells.source = seen.source and cells.field_id = seen.field_id
    inner join {{ source('landed', 'raw_sources') }} as sources on cells.source = sources.source
)

select
    source,
    field_id,
    raw_value,
    raw_unit,
    case
        when abs(number) >= 1e30 then null
        when percent_divisor = 100 then {{ rounded('number / 100', 14) }}
        else number
    end as number,
    number is null and with_point is not null as is_ambiguous,
    case when suffix = '+' then '>=' when bound not in ('', '=') then bound end as qualifier,
    case when suffix in ('', '+') or percent_divisor is not null then '' else {{ unit_key('suffix') }} end as suffix
from decided
