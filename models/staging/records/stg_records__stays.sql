select
    stay_id,
    stay_key,
    patient_id,
    admission_id,
    admitted_at,
    discharged_at,
    left_hospital_at,
    died_in_hospital,
    died_at,
    last_contact_at,
    last_discharge_at,
    age,
    sex,
    weight
from {{ of_format('stays') }}
