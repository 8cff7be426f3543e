{% set shown = ['auroc', 'accuracy', 'sensitivity', 'specificity', 'f1', 'auprc', 'brier', 'calibration_slope'] %}

with pivoted as (
    select
        scorer,
        {% for name in shown %}
            max(case when metric = '{{ name }}' then estimate end) as {{ name }},
            max(case when metric = '{{ name }}' then ci_low end) as {{ name }}_ci_low,
            max(case when metric = '{{ name }}' then ci_high end) as {{ name }}_ci_high,
        {% endfor %}
        max(n_stays) as n_stays,
        max(n_events) as n_events,
        max(case when metric = 'auroc' then note end) as note
    from {{ source('evaluation', 'metrics') }}
    where validation = 'holdout'
    group by scorer
)

select
    scorers.scorer,
    scorers.label,
    scorers.kind,
    scorers.twin_of,
    {% for name in shown %}
        pivoted.{{ name }},
        pivoted.{{ name }}_ci_low,
        pivoted.{{ name }}_ci_high,
    {% endfor %}
    pivoted.n_stays,
    pivoted.n_events,
    pivoted.note
from pivoted
inner join {{ ref('scorers') }} as scorers on pivoted.scorer = scorers.scorer
