with admissions as (
    select
        admission_id,
        patient_id,
        max(discharged_at) as discharged_at,
        min(died_at) as died_at,
        max(coalesce(expire_flag = 1, false) or died_at is not null) as ended_in_death
    from {{ source('records', 'raw_mimic_admissions') }}
    group by admission_id, patient_id
),

histories as (
    select
        patient_id,
        max(discharged_at) as last_discharge_at,
        min(died_at) as died_at,
        max(case when ended_in_death then discharged_at end) as left_dead_at
    from admissions
    group by patient_id
),

patients as (
    select patient_id, min(sex) as sex, min(anchor_year - anchor_age) as birth_year, min(died_on) as died_on
    from {{ source('records', 'raw_mimic_patients') }}
    group by patient_id
)

select
    stays.stay_id,
    stays.stay_key,
    stays.patient_id,
    stays.admission_id,
    stays.admitted_at,
    stays.discharged_at,
    admissions.discharged_at as left_hospital_at,
    admissions.ended_in_death as died_in_hospital,
    coalesce(admissions.died_at, histories.died_at, patients.died_on, histories.left_dead_at) as died_at,
    stays.last_contact_at,
    -- Without the patient's row, a death after discharge would go unseen.
    case when patients.patient_id is not null then histories.last_discharge_at end as last_discharge_at,
    year(stays.admitted_at) - patients.birth_year as age,
    patients.sex,
    stays.weight
from {{ ref('stg_records__stay_columns') }} as stays
left join admissions on stays.admission_id = admissions.admission_id and stays.patient_id = admissions.patient_id
left join histories on stays.patient_id = histories.patient_id
left join patients on stays.patient_id = patients.patient_id
