{% set duration = '^([+-]?)([0-9]+):([0-5][0-9])(?::([0-5][0-9](?:[.][0-9]+)?))?$' %}

with settings as (
    select time_field_id from {{ source('landed', 'study_settings') }}
),

elapsed as (
    select
        cells.raw_value as raw_time,
        cells.status,
        cells.value,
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
    case when clock_hours is not null then 'used' else status end as status,
    coalesce(clock_hours, value) as hours,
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
