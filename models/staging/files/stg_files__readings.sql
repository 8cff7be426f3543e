with timed as (
    select
        readings.file_number,
        readings.row_number,
        readings.field_id,
        readings.code_number,
        readings.raw_value,
        readings.raw_unit,
        readings.number,
        readings.replaced_status,
        repeats.status as repeat_status,
        readings.raw_time,
        readings.is_typed_moment,
        readings.is_utc,
        readings.day_number * 86400 + readings.clock_seconds as local_seconds,
        stays.stay_id,
        readings.value_status,
        readings.value,
        readings.qualifier,
        readings.level,
        readings.time_status,
        readings.clock_seconds + stays.zero_clock is not null
        and (readings.zone_seconds is null) <> (stays.zero_zone is null) as mixes_time_zones,
        -- A reading with a date and no time of day counts in whole days, so one from the day of admission is at hour 0.
        coalesce(
            readings.hours,
            (
                (readings.day_number - stays.zero_day) * 86400
                + coalesce(readings.clock_seconds - coalesce(stays.zero_clock, 0), 0)
                - coalesce(readings.zone_seconds - stays.zero_zone, 0)
            ) / 3600
        ) as hours
    from {{ ref('stg_parsed_readings') }} as readings
    left join {{ ref('stg_repeated_readings') }} as repeats
        on
            readings.file_number = repeats.file_number
            and readings.row_number = repeats.row_number
            and readings.code_number = repeats.code_number
    left join {{ ref('stg_files__stays') }} as stays on {{ id_key('readings.stay_id') }} = stays.stay_key
)

select
    'measurements' as source,
    file_number,
    row_number,
    stay_id,
    field_id,
    code_number,
    false as is_later,
    hours,
    value,
    qualifier,
    level,
    case
        when (hours is null or mixes_time_zones) and is_typed_moment
            then concat(
                cast({{ from_epoch_seconds('local_seconds') }} as string), case when is_utc then '+00:00' else '' end
            )
        when hours is null or mixes_time_zones then raw_time
        when value_status = 'used' and coalesce(replaced_status, repeat_status) is null then null
        when number = floor(number) then cast(cast(number as bigint) as string)
        else coalesce(cast(number as string), raw_value)
    end as raw_value,
    case when value_status = 'unknown_unit' then raw_unit end as unknown_unit,
    case
        when stay_id is null then 'outside_cohort'
        when mixes_time_zones then 'ambiguous_time_zone'
        when value_status = 'missing' then 'missing'
        when replaced_status is not null then replaced_status
        when time_status in ('ambiguous_date', 'ambiguous_decimal') then time_status
        when hours is null then 'no_time'
        else coalesce(repeat_status, value_status)
    end as status
from timed

union all

select
    'stays' as source,
    stay_rows.file_number,
    stay_rows.row_number,
    stays.stay_id,
    cells.field_id,
    cast(null as integer) as code_number,
    cells.is_later,
    cast(null as double) as hours,
    cells.value,
    cells.qualifier,
    cells.level,
    cells.raw_value,
    case when cells.status = 'unknown_unit' then cells.raw_unit end as unknown_unit,
    cells.status
from {{ ref('stg_stay_cells') }} as cells
inner join {{ ref('stg_stay_rows') }} as stay_rows on cells.stay_row = stay_rows.stay_row
inner join {{ ref('stg_files__stays') }} as stays on stay_rows.main_row = stays.stay_row
