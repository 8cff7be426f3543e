with recognised as (
    {% if in_a_run() %}
        select stay_id, role, holdout_weight from {{ source('frozen', 'recognised_stays') }}
    {% else %}
        select '' as stay_id, '' as role, cast(null as double) as holdout_weight
        where false
    {% endif %}
),

followed as (
    select
        outcomes.position,
        outcomes.outcome_status = 'censored' as is_censored,
        recognised.holdout_weight,
        -- Another site or period loses its patients at its own rate. So do the stays that are new to a frozen model.
        case
            when recognised.role = 'readmission' then 'readmission'
            when recognised.role <> 'pending' then 'before_freezing'
            when stays.is_named_holdout then 'holdout'
            else 'main'
        end as weight_group,
        -- A stay that reached the horizon outlasted every censoring.
        case when outcomes.outcome_status = 'no_event' then 1e9 else coalesce(outcomes.follow_up_days, 0) end as days
    from {{ ref('int_outcomes') }} as outcomes
    inner join {{ ref('int_stays') }} as stays on outcomes.position = stays.position
    left join recognised on stays.stay_id = recognised.stay_id
    where outcomes.outcome_status in ('event', 'no_event', 'competing', 'censored')
),

exits as (
    select weight_group, days, count(*) as n_ended, count(case when is_censored then 1 end) as n_censored
    from followed
    group by weight_group, days
),

remaining as (
    select *, sum(n_ended) over (partition by weight_group order by days desc) - n_ended as n_followed_longer
    from exits
),

-- The Kaplan-Meier estimate of still being followed just before each day. On a shared day, events come first.
still_followed as (
    select
        weight_group,
        days,
        sum(
            cast(ln(1 + cast(n_censored as double) / nullif(n_followed_longer, 0)) as decimal(38, 24))
        ) over (partition by weight_group order by days rows between unbounded preceding and 1 preceding) as log_weight
    from remaining
)

select
    followed.position,
    followed.weight_group,
    case
        when not followed.is_censored
            then coalesce(followed.holdout_weight, exp(cast(coalesce(still_followed.log_weight, 0) as double)))
    end as weight
from followed
inner join still_followed on followed.weight_group = still_followed.weight_group and followed.days = still_followed.days
