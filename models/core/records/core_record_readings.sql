select patient_id, admission_id, stay_id, concept, observed_at, value, qualifier, label, specimen_id, entered_at
from {{ ref('stg_records__readings') }}
