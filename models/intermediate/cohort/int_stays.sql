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
    numbered.stay_number,
    cast(row_number() over (order by numbered.stay_number) - 1 as integer) as position
from {{ ref('core_stays') }} as stays
inner join {{ ref('int_source_stays') }} as numbered on stays.stay_id = numbered.stay_id
left join {{ ref('int_exclusions') }} as exclusions on numbered.stay_number = exclusions.stay_number
left join {{ ref('core_outcomes') }} as outcomes on stays.stay_id = outcomes.stay_id and outcomes.event = 'outcome'
where exclusions.step is null
