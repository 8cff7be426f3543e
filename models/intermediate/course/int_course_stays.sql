with settings as (
    select * from {{ study('settings') }}
    where runs_course
),

latest_readings as (
    select observations.stay_id, max(observations.hours) as hours
    from {{ ref('core_observations') }} as observations
    cross join settings
    group by observations.stay_id
),

export as (
    select max(zero_day) as latest_admission_day, min(hours % 24 = 0) as has_whole_days
    from {{ ref('int_stays') }}
),

followed as (
    select
        stays.stay_id,
        stays.position,
        outcomes.outcome,
        outcomes.outcome_status,
        latest_readings.hours as latest_reading,
        greatest(floor(coalesce(latest_readings.hours, 0)), 0) + 1 as end_of_latest_reading_hour,
        export.has_whole_days,
        -- A patient who is still in hospital was last seen about when the export was made. NULL without dates.
        case
            when stays.hours is not null then stays.zero_day + greatest(stays.hours, latest_readings.hours) / 24
        end >= export.latest_admission_day - 1 as is_seen_lately,
        settings.horizon_days is not null as has_horizon,
        {{ hours_between('core.time_zero', 'core.ended_at') }} as discharge_hours,
        case when outcomes.outcome_status <> 'invalid' then stays.hours end as end_hours,
        case
            when outcomes.outcome_status = 'invalid' then null
            when stays.had_event = 1 then 'event'
            when stays.had_competing_event then 'competing'
            -- A stay that is still in hospital looks like a discharge on the day of the export.
            when stays.had_event = 0 and settings.without_event = 'competing' and outcomes.outcome_status <> 'pending'
                then 'competing'
            when stays.had_event = 0 then 'censored'
        end as ending
    from {{ ref('int_stays') }} as stays
    inner join {{ ref('int_outcomes') }} as outcomes on stays.position = outcomes.position
    inner join {{ ref('core_stays') }} as core on stays.stay_id = core.stay_id
    left join latest_readings on stays.stay_id = latest_readings.stay_id
    cross join settings
    cross join export
),

classed as (
    select
        *,
        case
            when outcome_status = 'invalid' or discharge_hours is not null or ending <> 'censored' then false
            when outcome is null then coalesce(is_seen_lately, true)
            -- Without a horizon, a stay counts as having no event once it outlasts every event, though it goes on.
            else not has_horizon and coalesce(is_seen_lately, false)
        end as is_open
    from followed
),

timed as (
    select
        *,
        case
            when outcome is not null then end_hours
            when ending in ('event', 'competing') and end_hours is not null then end_hours
            when discharge_hours is not null then greatest(discharge_hours, end_hours)
            -- Day 1 can begin minutes after admission, so whole days vouch for a day less than they count.
            when is_open and has_whole_days then greatest(end_hours - 24, end_of_latest_reading_hour)
            when end_hours >= coalesce(latest_reading, end_hours) then end_hours
            else end_of_latest_reading_hour
        end as hours_at_risk
    from classed
),

scored as (
    select
        timed.*,
        settings.within_hours,
        case
            when coalesce(timed.hours_at_risk, settings.window_to) >= greatest(settings.window_from, 0) + 1
                then cast(floor(least(timed.hours_at_risk, settings.window_to)) as integer)
        end as last_hour
    from timed
    cross join settings
)

select
    stay_id,
    position,
    last_hour,
    is_open,
    end_hours,
    ending,
    case
        when outcome_status = 'ended_in_window' then case ending when 'event' then 1 when 'competing' then 0 end
    end as early_outcome,
    last_hour is not null and (
        outcome is not null
        or outcome_status = 'ended_in_window'
        or (outcome_status = 'censored' and within_hours is not null)
    ) as in_course
from scored
