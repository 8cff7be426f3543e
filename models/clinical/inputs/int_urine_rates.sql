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
        {{ epoch_seconds('lag(volumes.observed_at) over in_order') }} as starts,
        {{ epoch_seconds('stays.charted_from') }} as charted_from,
        {{ epoch_seconds('stays.admitted_at') }} as admitted_at
    from volumes
    inner join {{ ref('int_stay_spans') }} as stays on volumes.stay_id = stays.stay_id
    window in_order as (partition by volumes.stay_id order by volumes.observed_at)
),

days as (
    select
        *,
        sum(ml) over last_23_hours as day_ml,
        first_value(starts) over last_23_hours as day_starts
    from spans
    window last_23_hours as (partition by stay_id order by ends range between 82800 preceding and current row)
),

-- The first entry covers the time since the first heart rate. Before there is one, only the admission is known.
{% set first_starts = {'': 'charted_from', 'known_': 'if(charted_from <= ends, charted_from, admitted_at)'} %}
covered as (
    select
        {% for prefix, first_start in first_starts.items() %}
            {{ rounded('(ends - coalesce(day_starts, ' ~ first_start ~ ')) / 3600', 2) }} as {{ prefix }}hours,
        {% endfor %}
        stay_id,
        observed_at,
        ml,
        day_ml
    from days
)

select
    stay_id,
    observed_at,
    {% for prefix in first_starts %}
        case when {{ prefix }}hours between 22 and 30 then {{ rounded('24 * day_ml / ' ~ prefix ~ 'hours', 6) }} end
            as {{ prefix }}ml_per_day,
    {% endfor %}
    ml
from covered
