select
    source,
    file_number,
    row_number,
    cast(null as string) as patient_id,
    cast(null as string) as admission_id,
    stay_id,
    field_id,
    started_at,
    ended_at,
    rate,
    -- A few rates in mcg/kg/min are stored under this unit, and mimic-code tells them by their weight of 1.
    case when unit = 'mg/kg/min' and weight = 1 then 'mcg/kg/min' else unit end as unit,
    weight,
    cast(null as string) as raw_value,
    case when rate is null then 'missing' when started_at is null then 'no_time' else 'used' end as status
from {{ source('records', 'raw_mimic_infusions') }}
