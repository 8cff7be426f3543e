{% set clock = '^([0-9]{1,2})[:.h]([0-9]{2})(?:[:.]([0-9]{2}(?:[.,][0-9]+|:[0-9]{3})?))?'
    ~ ' ?(?:([ap])[.]? ?m[.]?|uhr|hrs?|h)? ?(z|utc|gmt|[+-][0-9]{2}(?::?[0-9]{2})?)?$' %}
{% set digits = '^([0-9]{1,6})(?:[.]0+)?(z|[+-][0-9]{2}:?[0-9]{2})?$' %}

with clock_texts as (
    select distinct source, field_id, clock_text
    from {{ ref('stg_date_texts') }}
    where clock_text <> '' and not is_missing
),

-- A column of times may come with a date that means nothing, as in 1899-12-30 14:05.
trimmed as (
    select
        *,
        case
            when {{ matches('clock_text', '^[0-9]+[-/.][0-9]+[-/.][0-9]+[ t][0-9]+:') }}
                then regexp_extract(clock_text, '[ t](.*)$', 1)
            -- Db2 writes 2021-03-03-22.25.00.
            when {{ matches('clock_text', '^-[0-9]{2}[.][0-9]{2}[.]') }} then substr(clock_text, 2)
            else regexp_extract(clock_text, '^[ t,:_@]*(?:(?:at|um|om|à|a las|às|alle|kl[.o]?|-) )?(.*)$', 1)
        end as bare
    from clock_texts
),

-- A time held as a number has lost its leading zeros, so the column's longest says whether 205 is 02:05 or 00:02:05.
column_forms as (
    select
        *,
        regexp_extract(bare, '{{ digits }}', 1) as bare_digits,
        max(length(regexp_extract(bare, '{{ digits }}', 1))) over same_column as most_digits,
        min({{ matches('bare', '^0([.,][0-9]+)?$') }}) over same_column as is_share_of_day
    from trimmed
    window same_column as (partition by source, field_id)
),

padded as (
    select
        *,
        case
            when bare_digits = '' or is_share_of_day then null
            when most_digits = 6 then lpad(bare_digits, 6, '0')
            when most_digits in (3, 4) then concat(lpad(bare_digits, 4, '0'), '00')
        end as six_digits
    from column_forms
),

punctuated as (
    select
        *,
        case
            when six_digits is null then bare
            else concat(
                concat_ws(':', left(six_digits, 2), substr(six_digits, 3, 2), right(six_digits, 2)),
                regexp_extract(bare, '{{ digits }}', 2)
            )
        end as clock
    from padded
),

clock_parts as (
    select
        *,
        try_cast(regexp_extract(clock, '{{ clock }}', 1) as integer) as clock_hour,
        try_cast(regexp_extract(clock, '{{ clock }}', 2) as integer) as clock_minute,
        coalesce(try_cast(translate(regexp_extract(clock, '{{ clock }}', 3), ',:', '..') as double), 0) as clock_second,
        regexp_extract(clock, '{{ clock }}', 4) as half_day,
        replace(regexp_extract(clock, '{{ clock }}', 5), ':', '') as zone_text
    from punctuated
),

clocks as (
    select
        source,
        field_id,
        clock_text,
        case
            when is_share_of_day then round(cast(replace(bare, ',', '.') as double) * 86400)
            when clock_minute > 59 or clock_second >= 61 or (half_day = 'a' and clock_hour > 12) then null
            else
                case half_day when 'a' then clock_hour % 12 when 'p' then clock_hour % 12 + 12 else clock_hour end
                * 3600 + clock_minute * 60 + clock_second
        end as clock_seconds,
        case
            when zone_text in ('z', 'utc', 'gmt') then 0
            when zone_text <> ''
                then
                    (
                        cast(substr(zone_text, 2, 2) as integer) * 60
                        + coalesce(try_cast(substr(zone_text, 4) as integer), 0)
                    )
                    * case when zone_text like '-%' then -60 else 60 end
        end as zone_seconds
    from clock_parts
),

checked as (
    select
        texts.source,
        texts.field_id,
        texts.raw_value,
        fields.role,
        dates.day_number,
        coalesce(clocks.clock_seconds, dates.serial_seconds) as clock_seconds,
        clocks.zone_seconds,
        case
            when texts.is_missing then 'missing'
            when dates.is_ambiguous then 'ambiguous_date'
            when dates.day_number is null or clocks.clock_seconds > 86400 then 'unreadable'
            when texts.clock_text <> '' and clocks.clock_seconds is null then 'unreadable'
            -- Databases write 1900-01-01 or 9999-12-31 for "no date". These bounds are the years 1901 and 2500.
            when dates.day_number not between -25202 and 193579 then 'implausible'
            else 'used'
        end as status
    from {{ ref('stg_date_texts') }} as texts
    inner join {{ source('landed', 'study_fields') }} as fields on texts.field_id = fields.field_id
    left join {{ ref('stg_dates') }} as dates
        on texts.source = dates.source and texts.field_id = dates.field_id and texts.date_text = dates.date_text
    left join clocks
        on texts.source = clocks.source and texts.field_id = clocks.field_id and texts.clock_text = clocks.clock_text
),

-- Many programs write a bare date with a time of 00:00. Readings that are all at midnight have dates only.
with_clocks as (
    select distinct source, field_id
    from checked
    where role <> 'time' or (status = 'used' and clock_seconds > 0)
),

usable as (
    select
        checked.source,
        checked.field_id,
        checked.raw_value,
        checked.role,
        checked.status,
        case when checked.status = 'used' then checked.day_number end as day_number,
        case when checked.status = 'used' and with_clocks.field_id is not null then checked.clock_seconds end
            as clock_seconds,
        checked.zone_seconds
    from checked
    left join with_clocks on checked.source = with_clocks.source and checked.field_id = with_clocks.field_id
)

select
    usable.source,
    usable.field_id,
    usable.raw_value,
    usable.status,
    usable.day_number,
    usable.clock_seconds,
    case
        -- A bare date counts in whole days, whatever the clocks do, but as time zero it stands for local midnight.
        when usable.clock_seconds is null and usable.role <> 'time_zero' then null
        when usable.clock_seconds is not null and usable.zone_seconds is not null then usable.zone_seconds
        else {{ zone_offset('usable.day_number * 86400 + coalesce(usable.clock_seconds, 0)', 'offsets') }}
    end as zone_seconds
from usable
left join {{ source('landed', 'zone_offsets') }} as offsets on floor(usable.day_number / 7) = offsets.week_number
