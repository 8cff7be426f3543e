with onsets as (
    select
        *,
        suspected_at - interval 48 hours as window_from,
        suspected_at + interval 24 hours as window_to
    from {{ ref('int_sepsis_onsets') }}
    where is_chosen
),

vasopressors as (
    select onsets.stay_id, min(infusions.started_at) as first_at
    from onsets
    inner join {{ ref('int_infusions') }} as infusions on onsets.stay_id = infusions.stay_id
    where
        infusions.drug <> 'dobutamine'
        and infusions.started_at <= onsets.window_to
        and infusions.ended_at >= onsets.window_from
    group by onsets.stay_id
),

lactates as (
    select onsets.stay_id, min(readings.observed_at) as first_at
    from onsets
    inner join {{ ref('core_record_readings') }} as readings on onsets.patient_id = readings.patient_id
    where
        readings.concept = 'lactate'
        and ({{ rounded('readings.value', 2) }} > 2 or (readings.value = 2 and readings.qualifier = '>'))
        and readings.observed_at between onsets.window_from and onsets.window_to
    group by onsets.stay_id
),

shocks as (
    select vasopressors.stay_id, greatest(vasopressors.first_at, lactates.first_at) as met_at
    from vasopressors
    inner join lactates on vasopressors.stay_id = lactates.stay_id
),

inputs as (
    select
        exists (select 1 from {{ ref('int_infusions') }})
        and exists (
            select 1 from {{ ref('core_record_readings') }}
            where concept = 'lactate'
        ) as can_show_shock
)

select
    onsets.stay_id,
    onsets.suspected_at as onset_at,
    onsets.suspected_at,
    onsets.antibiotic_at,
    onsets.culture_at,
    onsets.sofa_at,
    hours.respiration,
    hours.coagulation,
    hours.liver,
    hours.cardiovascular,
    hours.cns,
    hours.renal,
    hours.sofa,
    hours.n_organs_measured,
    case when inputs.can_show_shock then shocks.stay_id is not null end as has_shock,
    case when shocks.stay_id is not null then greatest(shocks.met_at, onsets.suspected_at) end as shock_at
from onsets
inner join {{ ref('sofa_hourly') }} as hours on onsets.stay_id = hours.stay_id and onsets.sofa_at = hours.ends_at
left join shocks on onsets.stay_id = shocks.stay_id
cross join inputs
