{{ config(materialized='ephemeral') }}

select
    *,
    concat_ws(' ', stay_id, cast(started_at as string), name) as culture_id,
    started_at as taken_at,
    name as specimen,
    cast(null as boolean) as is_positive
from {{ ref('stg_tables__episodes') }}
where source = 'cultures'
