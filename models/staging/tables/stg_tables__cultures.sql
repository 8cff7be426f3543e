{{ config(materialized='ephemeral') }}

select
    source,
    file_number,
    row_number,
    patient_id,
    admission_id,
    stay_id,
    raw_value,
    status,
    has_time,
    concat_ws(' ', stay_id, cast(started_at as string), name) as culture_id,
    started_at as taken_at,
    name as specimen,
    cast(null as boolean) as is_positive
from {{ ref('stg_tables__episodes') }}
where source = 'cultures'
