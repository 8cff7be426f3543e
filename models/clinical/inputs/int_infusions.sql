with infusions as (
    select
        treatments.stay_id,
        treatments.concept as drug,
        treatments.started_at,
        coalesce(treatments.ended_at, stays.discharged_at, stays.charted_to) as ended_at,
        treatments.ended_at is null and stays.discharged_at is null as is_running,
        {{ rounded('treatments.rate', 10) }} as rate
    from {{ ref('core_record_treatments') }} as treatments
    inner join {{ ref('int_stay_spans') }} as stays on treatments.stay_id = stays.stay_id
    where
        treatments.concept in (
            'norepinephrine', 'epinephrine', 'dopamine', 'dobutamine', 'phenylephrine', 'vasopressin'
        )
        and treatments.rate > 0
),

-- Each change of rate is a row of its own. Rows of one drug that touch or overlap make one run.
marked as (
    select
        *,
        case when started_at <= max(ended_at) over earlier or bool_or(is_running) over earlier then 0 else 1 end
            as starts_run
    from infusions
    window
        earlier as (
            partition by stay_id, drug order by started_at, ended_at rows between unbounded preceding and 1 preceding
        )
),

numbered as (
    select *, sum(starts_run) over (partition by stay_id, drug order by started_at) as run
    from marked
)

select
    stay_id,
    drug,
    started_at,
    ended_at,
    rate,
    case
        when drug in ('norepinephrine', 'epinephrine') then case when rate > 0.1 then 4 else 3 end
        when drug = 'dopamine' then case when rate > 15 then 4 when rate > 5 then 3 else 2 end
        when drug = 'dobutamine' then 2
    end as grade,
    is_running,
    bool_or(is_running) over whole_run as run_goes_on,
    min(started_at) over whole_run as run_started_at,
    max(ended_at) over whole_run >= min(started_at) over whole_run + interval 1 hours as ran_an_hour
from numbered
window whole_run as (partition by stay_id, drug, run)
