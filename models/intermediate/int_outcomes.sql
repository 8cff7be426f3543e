with settings as (
    select * from {{ source('landed', 'study_settings') }}
),

at_horizon as (
    select
        stays.position,
        stays.zero_day,
        stays.days,
        stays.had_event,
        case
            when stays.days < 0 then 'invalid'
            when stays.had_event is null then 'unknown'
            when settings.horizon_days is null then case when stays.had_event = 1 then 'event' else 'no_event' end
            when stays.days is null then 'unknown'
            when stays.had_event = 1 and stays.days <= settings.horizon_days then 'event'
            when stays.days >= settings.horizon_days then 'no_event'
            else 'censored'
        end as status
    from {{ ref('int_stays') }} as stays
    cross join settings
),

calendar as (
    select
        max(zero_day) as latest_start,
        max(zero_day + days) as latest_news,
        max(case when status = 'no_event' then zero_day end) as latest_complete_start
    from at_horizon
),

-- Follow-up is open where the stays after the last fully followed survivor are still waiting for theirs.
-- A few such stays are only lost to follow-up if the data reach past their horizon.
open_follow_up as (
    select max(calendar.latest_start) as as_of_day
    from at_horizon
    cross join calendar
    cross join settings
    where
        at_horizon.status in ('censored', 'unknown')
        and at_horizon.zero_day >= coalesce(calendar.latest_complete_start + 1, at_horizon.zero_day)
    having count(*) >= 5 or max(calendar.latest_news < calendar.latest_start + settings.horizon_days)
),

cut_off as (
    select coalesce(max(settings.as_of_day), max(open_follow_up.as_of_day)) - max(settings.horizon_days) as last_start
    from settings
    left join open_follow_up on true
),

decided as (
    select
        at_horizon.position,
        at_horizon.days,
        at_horizon.had_event,
        case
            when at_horizon.status <> 'invalid' and at_horizon.zero_day > cut_off.last_start then 'pending'
            else at_horizon.status
        end as outcome_status
    from at_horizon
    cross join cut_off
)

select
    position,
    outcome_status,
    case outcome_status when 'event' then 1 when 'no_event' then 0 end as outcome,
    case when days >= 0 then days end as follow_up_days,
    case when outcome_status in ('event', 'no_event', 'censored') and days >= 0 then had_event end as survival_event
from decided
