with events as (
    select * from {{ source('records', 'raw_meds_events') }}
),

discharges as (
    select stay_id, max(observed_at) as discharged_at
    from events
    where kind = 'ICU_DISCHARGE'
    group by stay_id
),

admissions as (
    select admission_id, max(observed_at) as discharged_at, max(detail = 'DIED') as ended_in_death
    from events
    where kind = 'HOSPITAL_DISCHARGE'
    group by admission_id
),

patients as (
    select
        patient_id,
        min(case when kind = 'GENDER' then detail end) as sex,
        min(case when kind = 'MEDS_BIRTH' then observed_at end) as born_at,
        min(case when kind = 'MEDS_DEATH' then observed_at end) as died_at,
        max(case when kind = 'HOSPITAL_DISCHARGE' and detail = 'DIED' then observed_at end) as left_dead_at,
        max(case when kind = 'HOSPITAL_DISCHARGE' then observed_at end) as last_discharge_at
    from events
    group by patient_id
)

select
    stays.stay_id,
    stays.stay_key,
    stays.patient_id,
    stays.admission_id,
    stays.admitted_at,
    discharges.discharged_at,
    admissions.discharged_at as left_hospital_at,
    -- The place of discharge is not always filled in for a death.
    admissions.ended_in_death
    or (
        {{ epoch_seconds('patients.died_at') }} % 86400 <> 0
        and {{ day_of('patients.died_at') }} <= {{ day_of('admissions.discharged_at') }}
    ) as died_in_hospital,
    coalesce(patients.died_at, patients.left_dead_at) as died_at,
    stays.last_contact_at,
    patients.last_discharge_at,
    cast(
        year(stays.admitted_at) - year(patients.born_at) - cast(
            month(stays.admitted_at) * 100 + day(stays.admitted_at)
            < month(patients.born_at) * 100 + day(patients.born_at) as integer
        ) as double
    ) as age,
    patients.sex,
    stays.weight
from {{ ref('stg_records__stay_columns') }} as stays
left join discharges on stays.stay_key = discharges.stay_id
left join admissions on stays.admission_id = admissions.admission_id
left join patients on stays.patient_id = patients.patient_id
