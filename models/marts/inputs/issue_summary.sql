with per_stay as (
    select source, field, reason, stay_id, count(*) as n_values
    from {{ ref('input_issues') }}
    group by source, field, reason, stay_id
)

select
    per_stay.source,
    per_stay.field,
    per_stay.reason,
    cast(sum(per_stay.n_values) as bigint) as n_values,
    count(stays.outcome) as n_stays,
    count(case when stays.outcome = 1 then 1 end) as n_events,
    {{ event_rate('stays') }} as event_rate
from per_stay
left join {{ ref('stays') }} as stays on per_stay.stay_id = stays.stay_id
group by per_stay.source, per_stay.field, per_stay.reason
