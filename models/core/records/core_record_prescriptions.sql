select patient_id, admission_id, drug, route, started_at, ended_at, is_antibiotic
from {{ ref('stg_records__prescriptions') }}
