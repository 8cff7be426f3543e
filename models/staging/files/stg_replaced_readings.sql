with entry as (
    select field_id
    from {{ source('landed', 'study_fields') }}
    where role = 'entered'
),

results as (
    select
        readings.file_number,
        readings.row_number,
        readings.code_number,
        readings.hours,
        readings.day_number,
        readings.clock_seconds,
        readings.zone_seconds,
        stamps.status as entry_status,
        {{ id_key('readings.stay_id') }} as stay_key,
        -- A number, such as minutes since admission or a version, orders the results as well as a date does.
        coalesce(
            try_cast(readings.raw_entered as double),
            stamps.day_number * 86400 + coalesce(stamps.clock_seconds, 0) - coalesce(stamps.zone_seconds, 0)
        ) as entered
    from {{ ref('stg_timed_readings') }} as readings
    cross join entry
    left join {{ ref('stg_timestamps') }} as stamps
        on entry.field_id = stamps.field_id and readings.raw_entered = stamps.raw_value
    where coalesce(readings.hours, readings.day_number) is not null
),

draws as (
    select
        *,
        count(*) over same_draw as n_results,
        max(entered) over same_draw as last_entered,
        min(case when entered is null and entry_status <> 'missing' then entry_status end) over same_draw as fault
    from results
    window same_draw as (partition by stay_key, code_number, hours, day_number, clock_seconds, zone_seconds)
)

select
    file_number,
    row_number,
    code_number,
    case when fault = 'ambiguous_date' then fault when fault is not null then 'no_entry_time' else 'replaced' end
        as status
from draws
-- A result without a time of entry is older than one that has it.
where n_results > 1 and (fault is not null or entered < last_entered or (entered is null and last_entered is not null))
