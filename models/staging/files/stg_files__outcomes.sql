{{ config(materialized='ephemeral') }}

select stay_id, 'outcome' as event, status, days, hours
from {{ ref('stg_files__stays') }}
