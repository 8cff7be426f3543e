{{ config(materialized='ephemeral') }}

-- An order belongs to the stay in which it starts, which the clinical models find by its time.
select patient_id, admission_id, drug, route, started_at, ended_at, is_antibiotic
from {{ ref('stg_records__prescription_rows') }}
where status = 'used'
