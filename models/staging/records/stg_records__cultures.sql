{{ config(materialized='ephemeral') }}

select
    culture_id,
    max(patient_id) as patient_id,
    coalesce(max(case when has_time then taken_at end), max(taken_at)) as taken_at,
    max(has_time) as has_time,
    max(specimen) as specimen,
    max(is_positive) as is_positive
from {{ ref('stg_records__culture_rows') }}
where status = 'used'
group by culture_id
