{{ config(materialized='view') }}

with facts as (
    select
        stays.stay_id,
        settings.derived_outcome,
        {{ epoch_seconds('zeros.time_zero') }} as time_zero,
        {{ epoch_seconds('stays.discharged_at') }} as discharged,
        {{ epoch_seconds('stays.left_hospital_at') }} as left_hospital,
        {{ epoch_seconds('stays.died_at') }} as died,
        stays.died_in_hospital,
        {{ epoch_seconds('sepsis.onset_at') }} as onset,
        {{ epoch_seconds('sepsis.shock_at') }} as shock,
        coalesce(
            {{ epoch_seconds('stays.last_contact_at') }},
            case
                when stays.left_hospital_at is not null
                    then {{ epoch_seconds('stays.last_discharge_at') }} + settings.days_followed * 86400
            end
        ) as last_contact,
        settings.has_last_contact,
        settings.as_of_day * 86400 as as_of
    from {{ ref('stg_records__stays') }} as stays
    inner join {{ ref('int_record_stays') }} as zeros on stays.stay_id = zeros.stay_id
    left join {{ ref('sepsis3') }} as sepsis on stays.stay_id = sepsis.stay_id
    inner join {{ study('settings') }} as settings on settings.derived_outcome is not null
),

-- Sepsis and shock are looked for in intensive care alone, so leaving it, alive or dead, is a competing event.
candidates as (
    select
        *,
        derived_outcome in ('death', 'hospital_death') as is_death,
        case
            when derived_outcome = 'death' then died
            when derived_outcome = 'hospital_death' then case when died_in_hospital then died end
            when derived_outcome = 'sepsis3' then case when onset <= coalesce(discharged, onset) then onset end
            when shock <= coalesce(discharged, shock) then shock
        end as event_time,
        case
            when derived_outcome = 'hospital_death' then left_hospital
            -- The bed may be released hours after a death. A bare date of death does not show by how many.
            when derived_outcome <> 'death' then least(discharged, case when died % 86400 <> 0 then died end)
        end as competing_time,
        case
            when derived_outcome = 'death' and last_contact is not null
                then least(last_contact, case when as_of is not null then greatest(as_of, time_zero) end)
            when derived_outcome = 'death' and has_last_contact then null
            when as_of is not null then greatest(as_of, time_zero)
        end as censoring_time
    from facts
),

ended as (
    select *, coalesce(event_time, competing_time, censoring_time) as end_time
    from candidates
),

timed as (
    select
        *,
        floor(end_time / 86400) - floor(time_zero / 86400) as days,
        end_time % 86400 = 0 and (is_death or end_time = censoring_time) as is_bare_date
    from ended
)

select
    stay_id,
    'outcome' as event,
    case
        when event_time is not null then 'event'
        when competing_time is not null then 'competing'
        when censoring_time is not null then 'no_event'
        else 'unknown'
    end as status,
    -- Sepsis that began before time zero is no error in the dates: the stay was never at risk.
    cast(case when days < 0 and not is_death then 0 else days end as double) as days,
    -- A date without a time of day counts in whole days, as it does in a cohort file.
    cast(case when is_bare_date then days * 24 else (end_time - time_zero) / 3600 end as double) as hours
from timed

union all

select mapped.stay_id, 'outcome' as event, mapped.status, mapped.days, mapped.hours
from {{ ref('stg_files__stays') }} as mapped
inner join {{ study('settings') }} as settings on settings.derived_outcome is null
