{% set clock = '[ t:,]+([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:[.][0-9]+)?))?'
    ~ ' ?(am|pm)? ?(z|utc|[+-][0-9]{2}(?::?[0-9]{2})?)?$' %}
{% set numeric = '^([0-9]{1,4})([-/.]) ?([0-9]{1,2})[-/.] ?([0-9]{1,4})[.]?$' %}
{% set day_then_name = '^([0-9]{1,2})(?:st|nd|rd|th)?[-/. ]*([a-z]{3})[a-z]*[-/., ]*([0-9]{4}|[0-9]{2})$' %}
{% set name_then_day = '^([a-z]{3})[a-z]*[-/. ]*([0-9]{1,2})(?:st|nd|rd|th)?[-/, ]+([0-9]{4})$' %}

with texts as (
    select
        spellings.source,
        spellings.field_id,
        spellings.raw_value,
        fields.role,
        spellings.meaning,
        spellings.plain,
        regexp_replace(
            regexp_replace(spellings.plain, '{{ clock }}', ''), '^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ', ''
        ) as date_text
    from {{ ref('stg_spellings') }} as spellings
    inner join {{ source('landed', 'study_fields') }} as fields on spellings.field_id = fields.field_id
    where fields.kind = 'date'
),

parts as (
    select
        *,
        regexp_extract(date_text, '{{ numeric }}', 1) as first_part,
        regexp_extract(date_text, '{{ numeric }}', 2) as separator,
        regexp_extract(date_text, '{{ numeric }}', 3) as second_part,
        regexp_extract(date_text, '{{ numeric }}', 4) as third_part,
        concat(regexp_extract(date_text, '{{ day_then_name }}', 1), regexp_extract(date_text, '{{ name_then_day }}', 2))
            as named_day,
        concat(regexp_extract(date_text, '{{ day_then_name }}', 2), regexp_extract(date_text, '{{ name_then_day }}', 1))
            as month_name,
        concat(regexp_extract(date_text, '{{ day_then_name }}', 3), regexp_extract(date_text, '{{ name_then_day }}', 3))
            as named_year,
        try_cast(regexp_extract(plain, '{{ clock }}', 1) as integer) as clock_hour,
        try_cast(regexp_extract(plain, '{{ clock }}', 2) as integer) as clock_minute,
        coalesce(try_cast(regexp_extract(plain, '{{ clock }}', 3) as double), 0) as clock_second,
        regexp_extract(plain, '{{ clock }}', 4) as half_day,
        replace(regexp_extract(plain, '{{ clock }}', 5), ':', '') as zone_text,
        -- Excel's count of days, from 1982 to 2173. A smaller one is more likely that of SAS, Stata or R.
        case
            when {{ matches('plain', '^[3-9][0-9]{4}([.,][0-9]+)?$') }}
                then cast(replace(plain, ',', '.') as double) - 25569
        end as serial_day
    from texts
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
        -- 25/12/31 could begin with its year. Days spread over most of a month, and a cohort's years less widely.
        max(second_number) over same_column <= 12
        and max(third_number) over same_column <= 31
        and max(first_number) over same_column - min(first_number) over same_column
        <= greatest(14, max(third_number) over same_column - min(third_number) over same_column) as may_be_year_first
    from numbered
    window same_column as (partition by source, field_id)
),

ordered as (
    select
        evidence.*,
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
),

arranged as (
    select
        *,
        case
            when date_order = 'year_first' then first_part
            when date_order in ('day_first', 'month_first') then third_part
            when {{ matches('date_text', '^[12][0-9]{7}$') }} then left(date_text, 4)
            else named_year
        end as year_text,
        case
            when date_order = 'year_first' then concat(second_part, '-', third_part)
            when date_order = 'day_first' then concat(second_part, '-', first_part)
            when date_order = 'month_first' then concat(first_part, '-', second_part)
            when {{ matches('date_text', '^[12][0-9]{7}$') }}
                then concat(substr(date_text, 5, 2), '-', right(date_text, 2))
            else concat(
                cast(floor((instr('jan feb mar apr may jun jul aug sep oct nov dec', month_name) + 3) / 4) as integer),
                '-',
                named_day
            )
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
        end as iso_date,
        case
            when half_day = 'am' then clock_hour % 12
            when half_day = 'pm' then clock_hour % 12 + 12
            else clock_hour
        end * 3600 + clock_minute * 60 + clock_second as seconds_on_clock
    from arranged
),

measured as (
    select
        *,
        coalesce(floor(serial_day), {{ epoch_seconds('try_cast(iso_date as timestamp)') }} / 86400) as day_number,
        coalesce(seconds_on_clock, round((serial_day - floor(serial_day)) * 86400)) as clock_seconds,
        case
            when zone_text in ('z', 'utc') then 0
            when zone_text <> ''
                then
                    (
                        cast(substr(zone_text, 2, 2) as integer) * 60
                        + coalesce(try_cast(substr(zone_text, 4) as integer), 0)
                    )
                    * case when zone_text like '-%' then -60 else 60 end
        end as zone_seconds
    from dated
),

judged as (
    select
        *,
        case
            when meaning = 'missing' then 'missing'
            when date_order = 'open' then 'ambiguous_date'
            when day_number is null or clock_seconds > 86400 or clock_minute > 59 then 'unreadable'
            -- Databases write 1900-01-01 or 9999-12-31 for "no date". These bounds are the years 1901 and 2500.
            when day_number not between -25202 and 193579 then 'implausible'
            else 'used'
        end as status
    from measured
),

-- Many programs write a bare date with a time of 00:00. Readings that are all at midnight have dates only.
clocked as (
    select
        *,
        role <> 'time'
        or max(case when status = 'used' then clock_seconds end) over (partition by source, field_id) > 0 as has_clock
    from judged
)

select
    source,
    field_id,
    raw_value,
    status,
    case when status = 'used' then day_number end as day_number,
    case when status = 'used' and has_clock then clock_seconds end as clock_seconds,
    case when status = 'used' and has_clock then zone_seconds end as zone_seconds
from clocked
