{% set duration = '^([+-]?)([0-9]+):([0-5][0-9])(?::([0-5][0-9](?:[.][0-9]+)?))?$' %}

with settings as (
    select field_id as time_field_id, name
    from {{ source('landed', 'study_fields') }}
    where role = 'time'
),

elapsed as (
    select
        cells.raw_value as raw_time,
        cells.status,
        case
            when cells.meaning like 'hours:%' then cast(substr(cells.meaning, 7) as double)
            else {{ in_hours('cells.value', 'settings.name') }}
        end as value,
        -- Among minutes, 31:20 could be minutes and seconds.
        cells.level is null
        and (settings.name not in ('measurements.minutes', 'measurements.seconds') or cells.raw_value like '%:%:%')
            as may_be_clock,
        case when regexp_extract(trim(cells.raw_value), '{{ duration }}', 1) = '-' then -1 else 1 end * (
            try_cast(regexp_extract(trim(cells.raw_value), '{{ duration }}', 2) as double)
            + try_cast(regexp_extract(trim(cells.raw_value), '{{ duration }}', 3) as double) / 60
            + coalesce(try_cast(regexp_extract(trim(cells.raw_value), '{{ duration }}', 4) as double), 0) / 3600
        ) as clock_hours
    from {{ ref('stg_values') }} as cells
    inner join settings on cells.field_id = settings.time_field_id
)

select
    raw_time,
    case when may_be_clock and clock_hours is not null then 'used' else status end as status,
    coalesce(case when may_be_clock then clock_hours end, value) as hours,
    cast(null as double) as day_number,
    cast(null as double) as clock_seconds,
    cast(null as integer) as zone_seconds
from elapsed

union all

select
    stamps.raw_value as raw_time,
    stamps.status,
    cast(null as double) as hours,
    stamps.day_number,
    stamps.clock_seconds,
    stamps.zone_seconds
from {{ ref('stg_timestamps') }} as stamps
inner join settings on stamps.field_id = settings.time_field_id
