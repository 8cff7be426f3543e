{% set first_word = '^([^0-9., ]+)[., ]+(.*)$' %}
{% set has_three_more_parts = '^[^., ]+[., ]+[^-/., ]+[-/., ]+[^-/., ]+[-/., ]+[^-/., ]' %}
{% set numeric = '^([0-9]{1,4})([-/.年]) ?([0-9]{1,2})[-/.月] ?([0-9]{1,4})[.日]?$' %}
{% set name = '([^-0-9/., ]+)' %}
{% set day = '([0-9]{1,2})(?:st|nd|rd|th|er|º|°)?' %}
{% set day_then_name = '^' ~ day ~ '[-/. ]*(?:de |of |d’)?' ~ name ~ '[-/., ]*(?:del? )?([0-9]{4}|[0-9]{2})$' %}
{% set name_then_day = '^' ~ name ~ '[-/. ]*' ~ day ~ '[-/, ]+([0-9]{4})$' %}
{% set year_then_name = '^([0-9]{4})[-/. ]+' ~ name ~ '[-/. ]+([0-9]{1,2})$' %}
{% set compact = '^[12][0-9]{7}$' %}

with texts as (
    select distinct source, field_id, date_text
    from {{ ref('stg_date_texts') }}
    where not is_missing
),

-- In "mar 3 2021" the first word is no Spanish Tuesday, since what follows it is not a whole date.
without_weekday as (
    select
        texts.*,
        case
            when words.is_weekday and {{ matches('texts.date_text', has_three_more_parts) }}
                then regexp_extract(texts.date_text, '{{ first_word }}', 2)
            else texts.date_text
        end as bare
    from texts
    left join {{ source('landed', 'calendar_words') }} as words
        on regexp_extract(texts.date_text, '{{ first_word }}', 1) = words.word
),

parts as (
    select
        *,
        regexp_extract(bare, '{{ numeric }}', 1) as first_part,
        regexp_extract(bare, '{{ numeric }}', 2) as separator,
        regexp_extract(bare, '{{ numeric }}', 3) as second_part,
        regexp_extract(bare, '{{ numeric }}', 4) as third_part,
        concat(
            regexp_extract(bare, '{{ day_then_name }}', 1),
            regexp_extract(bare, '{{ name_then_day }}', 2),
            regexp_extract(bare, '{{ year_then_name }}', 3)
        ) as named_day,
        concat(
            regexp_extract(bare, '{{ day_then_name }}', 2),
            regexp_extract(bare, '{{ name_then_day }}', 1),
            regexp_extract(bare, '{{ year_then_name }}', 2)
        ) as month_name,
        concat(
            regexp_extract(bare, '{{ day_then_name }}', 3),
            regexp_extract(bare, '{{ name_then_day }}', 3),
            regexp_extract(bare, '{{ year_then_name }}', 1)
        ) as named_year,
        -- Excel's count of days, from 1982 to 2173. A smaller one is more likely that of SAS, Stata or R.
        case
            when {{ matches('bare', '^[3-9][0-9]{4}([.,][0-9]+)?$') }}
                then cast(replace(bare, ',', '.') as double) - 25569
        end as serial_day
    from without_weekday
),

-- Only a date that could begin with its day or month says anything about their order.
numbered as (
    select
        *,
        case when try_cast(first_part as integer) between 1 and 31 then cast(first_part as integer) end as first_number,
        case when try_cast(first_part as integer) between 1 and 31 then cast(second_part as integer) end
            as second_number,
        case when try_cast(first_part as integer) between 1 and 31 then cast(third_part as integer) end as third_number
    from parts
),

evidence as (
    select
        *,
        coalesce(max(first_number) over same_column > 12, false) as shows_day_first,
        coalesce(max(second_number) over same_column > 12, false) as shows_month_first,
        -- 25/12/31 could begin with its year. It does not if the first numbers run to the end of a month and spread
        -- more widely than the last ones, unless those are all 01, as in dates that were cut to the month.
        max(second_number) over same_column <= 12
        and max(third_number) over same_column <= 31
        and (
            max(first_number) over same_column < 28
            or max(third_number) over same_column = 1
            or max(first_number) over same_column - min(first_number) over same_column
            <= greatest(14, max(third_number) over same_column - min(third_number) over same_column)
        ) as may_be_year_first
    from numbered
    window same_column as (partition by source, field_id)
),

ordered as (
    select
        evidence.*,
        words.month_number,
        case
            when evidence.first_part = '' then 'none'
            when length(evidence.first_part) = 4 then 'year_first'
            when sources.date_order is not null then sources.date_order
            when evidence.may_be_year_first then 'open'
            -- With hyphens the year usually does come first.
            when evidence.separator = '-' and length(evidence.third_part) = 2 then 'open'
            when evidence.shows_day_first and not evidence.shows_month_first then 'day_first'
            when evidence.shows_month_first and not evidence.shows_day_first then 'month_first'
            when try_cast(evidence.first_part as integer) = try_cast(evidence.second_part as integer) then 'day_first'
            else 'open'
        end as date_order
    from evidence
    inner join {{ source('landed', 'raw_sources') }} as sources on evidence.source = sources.source
    left join {{ source('landed', 'calendar_words') }} as words on evidence.month_name = words.word
),

arranged as (
    select
        *,
        case
            when date_order = 'year_first' then first_part
            when date_order in ('day_first', 'month_first') then third_part
            when {{ matches('bare', compact) }} then left(bare, 4)
            else named_year
        end as year_text,
        case
            when date_order = 'year_first' then concat(second_part, '-', third_part)
            when date_order = 'day_first' then concat(second_part, '-', first_part)
            when date_order = 'month_first' then concat(first_part, '-', second_part)
            when {{ matches('bare', compact) }} then concat(substr(bare, 5, 2), '-', right(bare, 2))
            else concat(coalesce(month_number, 0), '-', named_day)
        end as month_and_day
    from ordered
),

dated as (
    select
        *,
        case
            when length(year_text) = 4 then concat(year_text, '-', month_and_day)
            when length(year_text) = 2 and year_text < '69' then concat('20', year_text, '-', month_and_day)
            when length(year_text) = 2 then concat('19', year_text, '-', month_and_day)
        end as iso_date
    from arranged
)

select
    source,
    field_id,
    date_text,
    date_order = 'open' as is_ambiguous,
    coalesce(floor(serial_day), {{ epoch_seconds('try_cast(iso_date as timestamp)') }} / 86400) as day_number,
    round((serial_day - floor(serial_day)) * 86400) as serial_seconds
from dated
