select
    stays.stay_id,
    stays.patient_id,
    outcomes.outcome,
    outcomes.outcome_status,
    outcomes.follow_up_days,
    outcomes.survival_event,
    core.time_zero,
    weights.weight,
    weights.weight_group
from {{ ref('int_stays') }} as stays
inner join {{ ref('core_stays') }} as core on stays.stay_id = core.stay_id
inner join {{ ref('int_outcomes') }} as outcomes on stays.position = outcomes.position
left join {{ ref('int_weights') }} as weights on stays.position = weights.position
