{{ config(post_hook="{{ add_covariate_columns() }}") }}

{% set shown = ['bei', 'bei_shaped', 'logistic', 'ebm', 'xgboost', 'lightgbm', 'biomarker_only', 'course'] %}

with pivoted as (
    select
        {% for name in shown %}
            max(case when scorer = '{{ name }}' then probability end) as {{ name }}_probability,
        {% endfor %}
        stay_id
    from {{ ref('scores') }}
    group by stay_id
)

select
    stays.stay_id,
    stays.patient_id,
    stays.time_zero,
    stays.outcome,
    stays.outcome_status,
    stays.follow_up_days,
    splits.side,
    {% for name in shown %}
        pivoted.{{ name }}_probability,
    {% endfor %}
    index_scores.bei,
    index_scores.coverage,
    index_scores.energy_tier,
    index_scores.tipping_marker,
    index_scores.unscored_reason,
    stays.weight
from {{ ref('stays') }} as stays
left join {{ source('design', 'splits') }} as splits on stays.stay_id = splits.stay_id
left join {{ ref('index_scores') }} as index_scores on stays.stay_id = index_scores.stay_id
left join pivoted on stays.stay_id = pivoted.stay_id
