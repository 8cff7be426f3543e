with knots as (
    select
        *,
        lead(value) over (partition by hour, variable, summary order by knot) as next_value,
        lead(contribution) over (partition by hour, variable, summary order by knot) as next_contribution,
        lead(normal_score) over (partition by hour, variable, summary order by knot) as next_score
    from {{ source('course', 'course_curves') }}
),

curves as (
    select distinct hour, variable, summary from knots
),

inputs as (
    select
        shares.stay_id,
        shares.hour,
        shares.share,
        curves.variable,
        curves.summary,
        summaries.level,
        case curves.summary
            when 'first' then summaries.first_reading
            when 'last' then summaries.last_reading
            {% for summary in ['lowest', 'highest', 'recent', 'total', 'recent_total', 'first_hour'] %}
                when '{{ summary }}' then summaries.{{ summary }}
            {% endfor %}
            when 'readings_per_hour' then coalesce(summaries.readings_per_hour, 0)
            when 'is_measured' then case when summaries.n_readings > 0 then 1 else 0 end
            when 'hour' then shares.last_hour
        end as value
    from {{ ref('int_course_shares') }} as shares
    inner join curves on shares.hour = curves.hour
    left join {{ ref('course_summaries') }} as summaries
        on shares.stay_id = summaries.stay_id and curves.variable = summaries.variable
),

-- A value lies between a knot and the next. Below the first knot and beyond the last, the curve is level.
placed as (
    select
        inputs.stay_id,
        inputs.hour,
        inputs.share,
        inputs.variable,
        knots.level,
        knots.contribution,
        knots.normal_score,
        coalesce(knots.next_contribution - knots.contribution, 0) as rise,
        coalesce(knots.next_score - knots.normal_score, 0) as score_rise,
        coalesce(greatest(inputs.value - knots.value, 0) / (knots.next_value - knots.value), 0) as part
    from inputs
    inner join knots
        on inputs.hour = knots.hour and inputs.variable = knots.variable and inputs.summary = knots.summary
    where
        inputs.level = knots.level
        or (
            (inputs.value >= knots.value or (knots.knot = 1 and inputs.value < knots.value))
            and (knots.next_value is null or inputs.value < knots.next_value)
        )
)

select
    stay_id,
    hour,
    share,
    variable,
    min(level) as level,
    {{ exact_sum('contribution + part * rise') }} as contribution,
    max(case when level is null then normal_score + part * score_rise else 1 end) as factor
from placed
group by stay_id, hour, share, variable
