select
    stays.stay_row,
    stays.stay_id,
    stays.patient_id,
    cast(floor({{ epoch_seconds('stays.time_zero') }} / 86400) as double) as zero_day,
    stays.is_named_holdout,
    case when outcomes.status = 'event' then 1 when outcomes.status <> 'unknown' then 0 end as had_event,
    coalesce(outcomes.status = 'competing', false) as had_competing_event,
    outcomes.days,
    outcomes.hours,
    cast(row_number() over (order by stays.sort_key, stays.stay_row) - 1 as integer) as position
from {{ ref('core_stays') }} as stays
left join {{ ref('core_outcomes') }} as outcomes on stays.stay_id = outcomes.stay_id and outcomes.event = 'outcome'
