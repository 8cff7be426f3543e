select
    admission_id as stay_id,
    person_id as patient_id,
    admitted_at as time_zero,
    discharged_at as ended_at
from {{ ref('synthetic_admissions') }}
