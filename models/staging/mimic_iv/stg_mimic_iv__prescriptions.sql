select
    source,
    file_number,
    row_number,
    patient_id,
    admission_id,
    cast(null as string) as stay_id,
    drug,
    route,
    started_at,
    ended_at,
    cast(null as boolean) as is_antibiotic,
    cast(null as string) as raw_value,
    -- BASE is the fluid in which another row's drug is given.
    case when upper(drug_type) = 'BASE' then 'unmapped_code' when drug is null then 'missing' else 'used' end as status
from {{ source('records', 'raw_mimic_prescriptions') }}
