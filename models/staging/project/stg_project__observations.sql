select
    stay_id,
    concept,
    hours,
    false as is_later,
    value,
    qualifier,
    level,
    'observations' as source,
    cast(null as integer) as file_number,
    cast(null as bigint) as row_number
from {{ ref('stg_project__readings') }}
where status = 'used'
