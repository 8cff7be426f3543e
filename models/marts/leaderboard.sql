{% set shown = ['auroc', 'auprc', 'brier', 'calibration_slope', 'sensitivity', 'specificity'] %}

with pivoted as (
    select
        metrics.validation,
        scorers.scorer,
        scorers.label,
        scorers.kind,
        scorers.twin_of,
        scorers.probability_source,
        {{ metric_columns(shown) }}
    from {{ source('evaluation', 'metrics') }} as metrics
    inner join {{ ref('scorers') }} as scorers on metrics.scorer = scorers.scorer
    group by
        metrics.validation, scorers.scorer, scorers.label, scorers.kind, scorers.twin_of, scorers.probability_source
)

select
    pivoted.validation,
    ranked.auroc_rank,
    pivoted.scorer,
    pivoted.label,
    pivoted.kind,
    pivoted.twin_of,
    {% for name in shown %}
        pivoted.{{ name }},
        pivoted.{{ name }}_ci_low,
        pivoted.{{ name }}_ci_high,
    {% endfor %}
    pivoted.n_stays,
    pivoted.n_events,
    ranked.common_auroc,
    ranked.n_common_stays,
    pivoted.probability_source
from pivoted
left join {{ source('evaluation', 'rankings') }} as ranked
    on pivoted.scorer = ranked.scorer and pivoted.validation = ranked.validation
