with neighbours as (
    select
        stay_id,
        any_device,
        observed_at,
        support,
        lag(support) over in_order as previous_support,
        lag(observed_at) over in_order as previous_at,
        lead(observed_at) over in_order as next_at
    from {{ ref('int_support_states') }}
    window in_order as (partition by stay_id, any_device order by observed_at)
),

numbered as (
    select
        stay_id,
        any_device,
        observed_at,
        support,
        case
            when {{ hour_floor('next_at') }} - {{ hour_floor('observed_at') }} < 14 then next_at else observed_at
        end as lasts_until,
        sum(
            case
                when
                    support = previous_support
                    and {{ hour_floor('observed_at') }} - {{ hour_floor('previous_at') }} < 14
                    then 0
                else 1
            end
        ) over (partition by stay_id, any_device order by observed_at rows unbounded preceding) as episode
    from neighbours
)

select stay_id, any_device, support, min(observed_at) as started_at, max(lasts_until) as ended_at
from numbered
group by stay_id, any_device, episode, support
having count(*) > 1
union all
select
    treatments.stay_id,
    rules.any_device,
    replace(treatments.concept, '_ventilation', '') as support,
    treatments.started_at,
    coalesce(treatments.ended_at, stays.discharged_at, stays.reads_to) as ended_at
from {{ ref('core_record_treatments') }} as treatments
inner join {{ ref('int_stay_spans') }} as stays on treatments.stay_id = stays.stay_id
cross join (values (false), (true)) as rules (any_device)
where treatments.concept in ('invasive_ventilation', 'noninvasive_ventilation')
