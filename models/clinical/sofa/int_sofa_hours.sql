{% set respiration = ['', '_any_device', '_noninvasive', '_published'] %}

with stays as (
    select spans.stay_id, spans.first_clock_hour, spans.first_clock_hour + spans.last_hour as last_clock_hour
    from {{ ref('int_stay_spans') }} as spans
    cross join {{ study('settings') }} as settings
    where spans.last_hour >= 0 and (spans.has_heart_rate or settings.definitions = 'published')
),

-- An hour is numbered by its end. The 23 hours before the first are there for the first day's scores.
grid as (
    select
        stay_id,
        first_clock_hour,
        {{ each_integer('first_clock_hour - 23', 'last_clock_hour') }} as clock_hour
    from stays
),

gases as (
    select
        stay_id,
        {% for variant in respiration %}
            max(grade{{ variant }}) as grade{{ variant }},
        {% endfor %}
        {{ hour_ceiling('observed_at') }} as clock_hour
    from {{ ref('int_gas_grades') }}
    group by all
),

labs as (
    select
        stay_id,
        {% for organ in ['coagulation', 'liver', 'renal'] %}
            max(case when organ = '{{ organ }}' and is_of_admission then grade end) as {{ organ }},
            max(case when organ = '{{ organ }}' then grade end) as {{ organ }}_published,
        {% endfor %}
        {{ hour_ceiling('observed_at') }} as clock_hour
    from {{ ref('int_lab_grades') }}
    group by all
),

pressures as (
    select stay_id, {{ hour_ceiling('observed_at') }} as clock_hour, max(grade) as grade
    from {{ ref('int_pressure_grades') }}
    group by all
),

-- An infusion counts in each hour at whose end it runs.
infusion_hours as (
    select
        stay_id,
        grade,
        ran_an_hour,
        {{ each_integer(hour_floor('started_at') ~ ' + 1', hour_floor('ended_at')) }} as clock_hour
    from {{ ref('int_infusions') }}
    where grade is not null and {{ hour_floor('started_at') }} < {{ hour_floor('ended_at') }}
),

drugs as (
    select stay_id, clock_hour, max(grade) as grade, max(case when ran_an_hour then grade end) as grade_published
    from infusion_hours
    group by all
),

comas as (
    select stay_id, {{ hour_ceiling('observed_at') }} as clock_hour, max(grade) as grade
    from {{ ref('int_coma_grades') }}
    group by all
),

urine as (
    select stay_id, {{ hour_ceiling('observed_at') }} as clock_hour, {{ urine_grade('max(ml_per_day)') }} as grade
    from {{ ref('int_urine_rates') }}
    where ml_per_day is not null
    group by all
),

worst as (
    select
        grid.stay_id,
        grid.clock_hour,
        grid.clock_hour - grid.first_clock_hour as hour,
        {% for variant in respiration %}
            max(gases.grade{{ variant }}) over last_day as respiration{{ variant }},
        {% endfor %}
        {% for variant in ['', '_published'] %}
            max(labs.coagulation{{ variant }}) over last_day as coagulation{{ variant }},
            max(labs.liver{{ variant }}) over last_day as liver{{ variant }},
            max(greatest(pressures.grade, drugs.grade{{ variant }})) over last_day as cardiovascular{{ variant }},
            max(greatest(labs.renal{{ variant }}, urine.grade)) over last_day as renal{{ variant }},
        {% endfor %}
        max(comas.grade) over last_day as cns
    from grid
    {% for input in ['pressures', 'urine', 'comas', 'drugs', 'labs', 'gases'] %}
        left join {{ input }} on grid.stay_id = {{ input }}.stay_id and grid.clock_hour = {{ input }}.clock_hour
    {% endfor %}
    window last_day as (partition by grid.stay_id order by grid.clock_hour rows between 23 preceding and current row)
)

select
    *,
    {% for definitions in hourly_variants() %}
        {{ hourly_total(definitions) }} as sofa_{{ definitions }},
    {% endfor %}
    {{ hourly_total('mimic_code') }} as sofa_mimic_code
from worst
where hour >= 0
