{{ config(materialized='ephemeral') }}

with stays as (
    select
        *,
        -- A death may be noted on the patient's last stay alone.
        min(died_at) over same_patient as patient_died_at,
        max(last_contact_at) over same_patient as patient_last_contact_at,
        max(left_hospital_at) over same_patient as last_discharge_at
    from {{ ref('stg_records__stay_columns') }}
    window same_patient as (partition by patient_id)
)

select
    stay_id,
    stay_key,
    patient_id,
    coalesce(admission_id, concat('stay ', stay_key)) as admission_id,
    admitted_at,
    discharged_at,
    left_hospital_at,
    patient_died_at is not null
    and coalesce({{ day_of('patient_died_at') }} <= {{ day_of('left_hospital_at') }}, true) as died_in_hospital,
    patient_died_at as died_at,
    patient_last_contact_at as last_contact_at,
    last_discharge_at,
    cast(null as double) as age,
    cast(null as string) as sex,
    weight
from stays
