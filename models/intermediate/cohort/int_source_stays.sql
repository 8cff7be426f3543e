select
    stay_id,
    patient_id,
    time_zero,
    cast(row_number() over (order by sort_key, stay_row) as integer) as stay_number
from {{ ref('core_stays') }}
