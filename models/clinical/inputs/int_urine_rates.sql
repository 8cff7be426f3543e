with volumes as (
    select stay_id, observed_at, sum(case when concept = 'urine_irrigant' then -value else value end) as ml
    from {{ ref('core_record_readings') }}
    where concept in ('urine_output', 'urine_irrigant') and value is not null
    group by stay_id, observed_at
),

spans as (
    select
        volumes.stay_id,
        volumes.observed_at,
        volumes.ml,
        {{ epoch_seconds('volumes.observed_at') }} as ends,
        {{ epoch_seconds('coalesce(lag(volumes.observed_at) over in_order, stays.charted_from)') }} as starts
    from volumes
    inner join {{ ref('int_stay_spans') }} as stays on volumes.stay_id = stays.stay_id
    window in_order as (partition by volumes.stay_id order by volumes.observed_at)
),

days as (
    select
        stay_id,
        observed_at,
        ml,
        sum(ml) over last_23_hours as day_ml,
        {{ rounded('(ends - first_value(starts) over last_23_hours) / 3600', 2) }} as day_hours
    from spans
    window last_23_hours as (partition by stay_id order by ends range between 82800 preceding and current row)
)

select
    stay_id,
    observed_at,
    ml,
    case when day_hours between 22 and 30 then {{ rounded('24 * day_ml / day_hours', 6) }} end as ml_per_day
from days
