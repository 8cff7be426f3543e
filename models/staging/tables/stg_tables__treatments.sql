{{ config(materialized='ephemeral') }}

select
    source,
    file_number,
    row_number,
    patient_id,
    admission_id,
    stay_id,
    field_id,
    started_at,
    ended_at,
    rate,
    unit,
    weight,
    raw_value,
    status
from {{ ref('stg_tables__episodes') }}
where source in ('infusions', 'ventilation')
