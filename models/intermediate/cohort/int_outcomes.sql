with settings as (
    select * from {{ study('settings') }}
),

last_event as (
    select max(days) as event_days
    from {{ ref('int_stays') }}
    where had_event = 1
),

at_horizon as (
    select
        stays.position,
        stays.zero_day,
        stays.days,
        stays.had_event,
        stays.had_competing_event,
        coalesce(stays.hours < settings.window_to, false) as ends_in_window,
        case
            when stays.days < 0 then 'invalid'
            when stays.had_event is null then 'unknown'
            when stays.days is null and settings.horizon_days is not null then 'unknown'
            when stays.days > settings.horizon_days then 'no_event'
            when stays.had_event = 1 then 'event'
            when stays.had_competing_event then 'competing'
            when stays.days is null and settings.without_event = 'censored' then 'unknown'
            when stays.days is null or stays.days = settings.horizon_days then 'no_event'
            when settings.without_event = 'competing' then 'competing'
            -- Without a horizon, only a stay that outlasted every event is known to have had none.
            when stays.days < coalesce(settings.horizon_days, last_event.event_days) then 'censored'
            else 'no_event'
        end as status
    from {{ ref('int_stays') }} as stays
    cross join settings
    cross join last_event
),

calendar as (
    select
        max(zero_day) as latest_start,
        max(zero_day + days) as latest_news,
        max(case when status = 'no_event' then zero_day end) as latest_complete_start,
        max(status = 'competing') as has_competing
    from at_horizon
),

-- Without `as_of`, guess whether the newest stays are still being followed. The signs are stays without an outcome
-- that began after the last survivor who reached the horizon. Fewer than five count only if the data end too early
-- for them to have one. With competing events few stays reach the horizon, so there a censored stay is a sign only
-- if its follow-up ends on the last day of the data.
awaiting_outcome as (
    select max(calendar.latest_start) as as_of_day
    from at_horizon
    cross join calendar
    cross join settings
    where
        at_horizon.status in ('censored', 'unknown')
        and at_horizon.zero_day >= coalesce(calendar.latest_complete_start + 1, at_horizon.zero_day)
        and at_horizon.zero_day > calendar.latest_start - settings.horizon_days
        and not (
            calendar.has_competing
            and at_horizon.status = 'censored'
            and at_horizon.zero_day + at_horizon.days < floor(calendar.latest_news)
        )
    having
        count(*) >= 5
        or max(not calendar.has_competing and calendar.latest_news < calendar.latest_start + settings.horizon_days)
),

-- Patients who are still in hospital look like discharges that all fall on the day of the export.
still_admitted as (
    select max(calendar.latest_start) as as_of_day
    from at_horizon
    cross join calendar
    where
        at_horizon.status = 'competing'
        and not at_horizon.had_competing_event
        and at_horizon.zero_day + at_horizon.days >= floor(calendar.latest_news)
        and calendar.latest_news < calendar.latest_start + 2
    having count(*) >= 5
),

cut_off as (
    select
        coalesce(settings.as_of_day, awaiting_outcome.as_of_day, still_admitted.as_of_day)
        - settings.horizon_days as last_start
    from settings
    left join awaiting_outcome on true
    left join still_admitted on true
),

decided as (
    select
        at_horizon.position,
        at_horizon.days,
        at_horizon.had_event,
        case
            when at_horizon.status = 'invalid' then 'invalid'
            when at_horizon.zero_day > cut_off.last_start then 'pending'
            when at_horizon.status <> 'unknown' and at_horizon.ends_in_window then 'ended_in_window'
            else at_horizon.status
        end as outcome_status
    from at_horizon
    cross join cut_off
)

select
    position,
    outcome_status,
    case outcome_status when 'event' then 1 when 'no_event' then 0 when 'competing' then 0 end as outcome,
    case when days >= 0 then days end as follow_up_days,
    case
        when outcome_status in ('event', 'no_event', 'competing', 'censored') and days >= 0 then had_event
    end as survival_event
from decided
