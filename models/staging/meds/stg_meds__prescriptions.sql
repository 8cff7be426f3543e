select
    source,
    file_number,
    row_number,
    patient_id,
    admission_id,
    stay_id,
    cast(null as string) as drug,
    cast(null as string) as route,
    cast(null as {{ type_local_timestamp() }}) as started_at,
    cast(null as {{ type_local_timestamp() }}) as ended_at,
    cast(null as boolean) as is_antibiotic,
    cast(null as string) as raw_value,
    cast(null as string) as status
from {{ source('records', 'raw_meds_events') }}
where false
