{% set shown = ['auroc', 'auprc', 'brier', 'calibration_slope', 'sensitivity', 'specificity'] %}

with pivoted as (
    select
        scorer,
        validation,
        {% for name in shown %}
            max(case when metric = '{{ name }}' then estimate end) as {{ name }},
            max(case when metric = '{{ name }}' then ci_low end) as {{ name }}_ci_low,
            max(case when metric = '{{ name }}' then ci_high end) as {{ name }}_ci_high,
        {% endfor %}
        max(n_stays) as n_stays,
        max(n_events) as n_events
    from {{ source('evaluation', 'metrics') }}
    group by scorer, validation
),

ranked as (
    select
        pivoted.scorer,
        pivoted.validation,
        rank() over (partition by pivoted.validation order by pivoted.auroc desc) as auroc_rank
    from pivoted
    inner join {{ ref('scorers') }} as scorers on pivoted.scorer = scorers.scorer
    where pivoted.auroc is not null and scorers.kind != 'twin'
)

select
    pivoted.validation,
    ranked.auroc_rank,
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
    pivoted.n_events
from pivoted
inner join {{ ref('scorers') }} as scorers on pivoted.scorer = scorers.scorer
left join ranked on pivoted.scorer = ranked.scorer and pivoted.validation = ranked.validation
