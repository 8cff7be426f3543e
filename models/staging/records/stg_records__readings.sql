{{ config(materialized='view') }}

select
    source,
    file_number,
    row_number,
    patient_id,
    admission_id,
    stay_id,
    concept,
    code_number,
    observed_at,
    value,
    qualifier,
    label,
    specimen_id,
    entered_at
from {{ ref('stg_records__reading_rows') }}
where status = 'used'
