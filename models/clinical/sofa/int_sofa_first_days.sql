{% set in_first_day = 'between stays.admitted_at - interval 6 hours and stays.admitted_at + interval 24 hours' %}

with stays as (
    select
        stay_id,
        admitted_at,
        coalesce(discharged_at, charted_to) >= admitted_at + interval 24 hours as lasted_a_day
    from {{ ref('int_stay_spans') }}
),

grades as (
    select stay_id, observed_at, organ, grade, true as is_published
    from {{ ref('int_lab_grades') }}
    union all
    select stay_id, observed_at, 'cardiovascular' as organ, grade, true as is_published
    from {{ ref('int_pressure_grades') }}
    union all
    select stay_id, started_at as observed_at, 'cardiovascular' as organ, grade, ran_an_hour as is_published
    from {{ ref('int_infusions') }}
    union all
    select stay_id, observed_at, 'cns' as organ, grade, true as is_published
    from {{ ref('int_coma_grades') }}
),

worst as (
    select
        stays.stay_id,
        {% for organ in ['coagulation', 'liver', 'cardiovascular', 'cns', 'renal'] %}
            max(case when grades.organ = '{{ organ }}' then grades.grade end) as {{ organ }},
        {% endfor %}
        max(case when grades.organ = 'cardiovascular' and grades.is_published then grades.grade end)
            as cardiovascular_published
    from grades
    inner join stays on grades.stay_id = stays.stay_id and grades.observed_at {{ in_first_day }}
    group by stays.stay_id
),

gases as (
    select
        stays.stay_id,
        max(gases.grade) as grade_ventilated_first_day,
        {% for variant in ['', '_any_device', '_noninvasive'] %}
            max(
                case
                    when gases.is_ventilated{{ variant }} and gases.grade{{ variant }} < 3 then 0
                    else gases.grade{{ variant }}
                end
            ) as grade{{ variant }},
        {% endfor %}
        max(gases.grade_published) as grade_published
    from {{ ref('int_gas_grades') }} as gases
    inner join stays on gases.stay_id = stays.stay_id and gases.observed_at {{ in_first_day }}
    group by stays.stay_id
),

urine as (
    select stays.stay_id, {{ urine_grade(rounded('sum(urine.ml)', 6)) }} as grade
    from {{ ref('int_urine_rates') }} as urine
    inner join stays
        on
            urine.stay_id = stays.stay_id
            and urine.observed_at between stays.admitted_at and stays.admitted_at + interval 24 hours
    group by stays.stay_id
),

organs as (
    select
        sets.definitions,
        sets.is_chosen,
        stays.stay_id,
        case sets.definitions
            when 'published' then gases.grade_published
            when 'ventilated_first_day' then gases.grade_ventilated_first_day
            when 'device_without_flow' then gases.grade_any_device
            when 'noninvasive_support' then gases.grade_noninvasive
            else gases.grade
        end as respiration,
        worst.coagulation,
        worst.liver,
        case
            when {{ follows('sets.definitions', 'drug_for_an_hour') }} then worst.cardiovascular_published
            else worst.cardiovascular
        end as cardiovascular,
        worst.cns,
        case
            when {{ follows('sets.definitions', 'urine_of_whole_day') }} and not stays.lasted_a_day then worst.renal
            else greatest(worst.renal, urine.grade)
        end as renal
    from stays
    left join worst on stays.stay_id = worst.stay_id
    left join gases on stays.stay_id = gases.stay_id
    left join urine on stays.stay_id = urine.stay_id
    cross join {{ ref('int_definitions') }} as sets
)

select *, {{ sofa_total() }} as sofa
from organs
