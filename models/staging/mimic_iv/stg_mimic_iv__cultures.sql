select
    source,
    file_number,
    row_number,
    patient_id,
    cast(null as string) as admission_id,
    cast(null as string) as stay_id,
    culture_id,
    coalesce(taken_at, taken_on) as taken_at,
    taken_at is not null as has_time,
    specimen,
    -- These two item ids stand for a negative and a cancelled test.
    coalesce(upper(organism) <> 'CANCELLED' and organism_item not in (90856, 90760), false) as is_positive,
    cast(null as string) as raw_value,
    case
        when culture_id is null then 'missing_id'
        when coalesce(taken_at, taken_on) is null then 'no_time'
        else 'used'
    end as status
from {{ source('records', 'raw_mimic_cultures') }}
