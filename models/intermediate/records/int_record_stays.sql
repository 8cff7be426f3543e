select
    stays.stay_id,
    stays.patient_id,
    case when settings.starts_at_onset then sepsis.onset_at else stays.admitted_at end as time_zero,
    stays.discharged_at as ended_at,
    listed.is_named_holdout,
    listed.sort_key,
    listed.stay_row
from {{ ref('core_record_stays') }} as stays
inner join {{ ref('stg_files__stays') }} as listed on stays.stay_id = listed.stay_id
left join {{ ref('sepsis3') }} as sepsis on stays.stay_id = sepsis.stay_id
cross join {{ study('settings') }} as settings
