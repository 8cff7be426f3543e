{% set fading_hours = 12 %}

with spans as (
    select
        stay_id,
        variable,
        min(hours) as first_hour,
        max(hours) as latest_hour,
        coalesce(nullif(max(abs(value)), 0), 1) as size
    from {{ ref('int_course_readings') }}
    group by stay_id, variable
),

-- Exact sums have a fixed number of digits, so the weights and the values are scaled to at most 1.
weighted as (
    select
        readings.*,
        spans.first_hour,
        spans.latest_hour,
        spans.size,
        exp((readings.hours - spans.latest_hour) / {{ fading_hours }}) as weight
    from {{ ref('int_course_readings') }} as readings
    inner join spans on readings.stay_id = spans.stay_id and readings.variable = spans.variable
),

summed as (
    select
        stay_id,
        variable,
        last_hour,
        first_hour,
        latest_hour,
        count(*) as n_readings,
        min(level) as level,
        -- Readings at one time are in order of size.
        min(case when hours = first_hour then value end) as first_reading,
        max(case when hours = latest_hour then value end) as last_reading,
        min(value) as lowest,
        max(value) as highest,
        size * {{ exact_sum('value / size') }} as total,
        {{ exact_sum('weight') }} as weight,
        size * {{ exact_sum('weight * value / size') }} as weighted_total
    from weighted
    group by stay_id, variable, last_hour, first_hour, latest_hour, size
)

select
    summed.stay_id,
    summed.variable,
    summed.n_readings,
    summed.level,
    summed.first_reading,
    summed.last_reading,
    summed.lowest,
    summed.highest,
    summed.first_hour,
    summed.weighted_total / summed.weight as recent,
    summed.n_readings / (summed.last_hour - settings.window_from) as readings_per_hour,
    summed.total / (summed.last_hour - settings.window_from) as total,
    summed.weighted_total * exp((summed.latest_hour - summed.last_hour) / {{ fading_hours }})
    / ({{ fading_hours }} * (1 - exp((settings.window_from - summed.last_hour) / {{ fading_hours }}))) as recent_total
from summed
cross join {{ study('settings') }} as settings
