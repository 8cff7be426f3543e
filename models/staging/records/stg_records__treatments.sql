{{ config(materialized='ephemeral') }}

select stay_id, concept, started_at, ended_at, rate
from {{ ref('stg_records__treatment_rows') }}
where status = 'used'
