{{ config(materialized='ephemeral') }}

select
    stay_id,
    cast(null as string) as concept,
    cast(null as double) as start_hours,
    cast(null as double) as end_hours,
    cast(null as double) as rate
from {{ ref('stg_files__stays') }}
where false
