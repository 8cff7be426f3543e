with given as (
    {{ project_model('sepsimart_stays', {
        'stay_id': 'string',
        'patient_id': 'string',
        'time_zero': type_local_timestamp(),
        'ended_at': type_local_timestamp(),
    }) }}
)

select
    stay_id,
    coalesce(patient_id, stay_id) as patient_id,
    time_zero,
    ended_at,
    false as is_named_holdout,
    stay_id as sort_key,
    cast(null as bigint) as stay_row
from given
