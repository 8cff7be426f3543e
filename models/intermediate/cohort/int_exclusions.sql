with stays as (
    select * from {{ ref('int_source_stays') }}
),

criteria as (
    select
        criteria.*,
        fields.field_id,
        {{ code_key(plain_text('criteria.listed')) }} as listed_level
    from {{ study('criteria') }} as criteria
    left join {{ study('fields') }} as fields on criteria.concept = {{ concept_of('fields') }}
),

listed_by_models as (
    select cast(null as string) as model, cast(null as string) as stay_id
    {% for model in var('cohort_models', []) %}
        union all
        select '{{ model }}' as model, cast(stay_id as string) as stay_id from {{ ref(model) }}
    {% endfor %}
    {% if reads_records() %}
        union all
        select 'sepsis3' as model, stay_id from {{ ref('sepsis3') }}
    {% endif %}
),

-- A bound is taken as the value, except that "<18" is not 18 or more, and is below 18.
compared as (
    select
        stays.stay_number,
        criteria.step,
        criteria.kind = 'variable' and coalesce(criteria.measured, true) and taken.field_id is null as lacks_value,
        case
            when criteria.kind = 'model' then models.stay_id is not null
            when not criteria.measured or {{ means_missing('criteria.listed_level') }} then taken.field_id is null
            else
                taken.field_id is not null
                and (
                    criteria.at_least is null
                    or taken.value > criteria.at_least
                    or (taken.value = criteria.at_least and coalesce(taken.qualifier, '') <> '<')
                )
                and (
                    criteria.below is null
                    or taken.value < criteria.below
                    or (taken.value = criteria.below and taken.qualifier = '<')
                )
                and (
                    criteria.listed is null
                    or taken.level = criteria.listed_level
                    or taken.value = try_cast(criteria.listed as double)
                )
        end as is_met
    from stays
    inner join criteria on criteria.kind <> 'first_stay'
    left join {{ ref('int_summaries') }} as taken
        on stays.stay_number = taken.stay_number and criteria.field_id = taken.field_id and not taken.is_later
    left join listed_by_models as models on criteria.model = models.model and stays.stay_id = models.stay_id
),

unmet as (
    select
        stay_number,
        step,
        max(lacks_value) as lacks_value,
        row_number() over (partition by stay_number order by step) as place
    from compared
    group by stay_number, step
    having not coalesce(max(is_met), false)
),

failed as (
    select * from unmet
    where place = 1
),

first_stay as (
    select min(step) as step
    from criteria
    where kind = 'first_stay'
),

-- The first stay is the earliest of those that met the criteria before it.
ordered as (
    select
        stays.stay_number,
        first_stay.step,
        stays.time_zero is null as lacks_value,
        row_number() over (partition by stays.patient_id order by stays.time_zero asc nulls last, stays.stay_number asc)
            as place
    from stays
    inner join first_stay on first_stay.step is not null
    left join failed on stays.stay_number = failed.stay_number
    where failed.step is null or failed.step > first_stay.step
),

later_stays as (
    select * from ordered
    where place > 1
)

select
    coalesce(later_stays.stay_number, failed.stay_number) as stay_number,
    coalesce(later_stays.step, failed.step) as step,
    coalesce(later_stays.lacks_value, failed.lacks_value) as lacks_value
from later_stays
full outer join failed on later_stays.stay_number = failed.stay_number
