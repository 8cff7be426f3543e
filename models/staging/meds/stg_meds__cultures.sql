select
    source,
    file_number,
    row_number,
    patient_id,
    admission_id,
    stay_id,
    cast(null as string) as culture_id,
    cast(null as {{ type_local_timestamp() }}) as taken_at,
    cast(null as boolean) as has_time,
    cast(null as string) as specimen,
    cast(null as boolean) as is_positive,
    cast(null as string) as raw_value,
    cast(null as string) as status
from {{ source('records', 'raw_meds_events') }}
where false
