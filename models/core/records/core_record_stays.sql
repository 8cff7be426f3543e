select stay_id, patient_id, admission_id, admitted_at, discharged_at
from {{ ref('stg_records__stays') }}
