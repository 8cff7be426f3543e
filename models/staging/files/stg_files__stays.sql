with settings as (
    select * from {{ source('landed', 'study_settings') }}
),

stay_cells as (
    select cells.*, stay_rows.main_row
    from {{ ref('stg_stay_cells') }} as cells
    inner join {{ ref('stg_stay_rows') }} as stay_rows on cells.stay_row = stay_rows.stay_row
    where cells.role not in ('marker', 'covariate', 'comparator')
),

facts as (
    select
        main_row as stay_row,
        max(case when role = 'time_zero' then day_number end) as zero_day,
        max(case when role = 'time_zero' then clock_seconds end) as zero_clock,
        max(case when role = 'time_zero' then zone_seconds end) as zero_zone,
        max(case when role = 'outcome' then meaning end) as outcome_code,
        max(case when role = 'days' then value end) as stated_days,
        max(role = 'days' and qualifier = '>') as days_are_exceeded,
        max(case when role = 'event_date' then status end) as event_date_status,
        max(case when role = 'event_date' then day_number end) as event_day,
        max(case when role = 'event_date' then clock_seconds end) as event_clock,
        max(case when role = 'event_date' then zone_seconds end) as event_zone,
        max(case when role = 'last_contact' then day_number end) as last_contact_day,
        max(case when role = 'last_contact' then clock_seconds end) as last_contact_clock,
        max(case when role = 'last_contact' then zone_seconds end) as last_contact_zone,
        max(case when role = 'holdout' then meaning = 'listed' end) as is_holdout_site
    from stay_cells
    group by main_row
),

flagged as (
    select
        stay_rows.stay_row,
        stay_rows.stay_id,
        stay_rows.stay_key,
        coalesce(stay_rows.patient_id, stay_rows.stay_id) as patient_id,
        -- Without ids the content orders the stays, so that folds and draws do not follow the file's order.
        case when settings.has_ids then stay_rows.stay_key else stay_rows.content_digest end as sort_key,
        facts.zero_day,
        facts.zero_clock,
        facts.zero_zone,
        facts.stated_days,
        facts.event_day,
        facts.event_date_status,
        facts.last_contact_day,
        facts.event_clock - facts.zero_clock - coalesce(facts.event_zone - facts.zero_zone, 0) as event_clock_gap,
        facts.last_contact_clock
        - facts.zero_clock
        - coalesce(facts.last_contact_zone - facts.zero_zone, 0) as last_contact_clock_gap,
        coalesce(facts.outcome_code = 'competing', false) as had_competing_event,
        coalesce(facts.is_holdout_site, facts.zero_day > settings.holdout_after_day, false) as is_named_holdout,
        case
            -- An event after ">90" days says only that there was none by day 90.
            when facts.outcome_code = 'event' and facts.days_are_exceeded and settings.horizon_days is not null then 0
            when facts.outcome_code = 'event' then 1
            when facts.outcome_code in ('no_event', 'competing') then 0
            when facts.outcome_code is not null then null
            when facts.event_date_status = 'used' then 1
            when facts.event_date_status = 'missing' then 0
        end as had_event
    from {{ ref('stg_stay_rows') }} as stay_rows
    left join facts on stay_rows.stay_row = facts.stay_row
    cross join settings
    where stay_rows.status = 'used'
),

followed as (
    select
        flagged.*,
        -- Calendar days, so that a death on the date of a 14:00 admission falls on day 0.
        coalesce(
            flagged.stated_days,
            case
                when flagged.had_event = 1 and flagged.event_date_status is not null then flagged.event_day
                -- A competing event may be dated in the same column as the event.
                when flagged.had_competing_event and flagged.event_day is not null then flagged.event_day
                when settings.has_last_contact then flagged.last_contact_day
                -- A stay that began after `as_of` has no follow-up yet, which is not a negative one.
                when flagged.event_date_status is not null then greatest(settings.as_of_day, flagged.zero_day)
            end - flagged.zero_day
        ) as days,
        case
            when (flagged.had_event = 1 or flagged.had_competing_event) and flagged.event_day is not null
                then flagged.event_clock_gap
            else flagged.last_contact_clock_gap
        end as clock_gap
    from flagged
    cross join settings
)

select
    stay_row,
    stay_id,
    stay_key,
    patient_id,
    sort_key,
    zero_day,
    zero_clock,
    zero_zone,
    {{ from_epoch_seconds('(zero_day * 86400 + coalesce(zero_clock, 0))') }} as time_zero,
    cast(null as {{ type_local_timestamp() }}) as ended_at,
    is_named_holdout,
    case
        when had_competing_event then 'competing'
        when had_event = 1 then 'event'
        when had_event = 0 then 'no_event'
        else 'unknown'
    end as status,
    days,
    days * 24 + coalesce(clock_gap, 0) / 3600 as hours
from followed
