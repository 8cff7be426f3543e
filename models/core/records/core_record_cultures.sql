select culture_id, patient_id, taken_at, has_time, specimen, is_positive
from {{ ref('stg_records__cultures') }}
