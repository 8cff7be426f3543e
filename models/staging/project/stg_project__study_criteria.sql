{{ config(materialized='view') }}

select
    cast(null as integer) as step,
    cast(null as string) as name,
    cast(null as string) as kind,
    cast(null as string) as concept,
    cast(null as double) as at_least,
    cast(null as double) as below,
    cast(null as boolean) as measured,
    cast(null as string) as listed,
    cast(null as string) as model
from {{ ref('stg_project__study_settings') }}
where false
