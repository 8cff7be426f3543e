{% set shown = ['auroc', 'accuracy', 'sensitivity', 'specificity', 'f1', 'auprc', 'brier', 'calibration_slope'] %}

select
    scorers.scorer,
    scorers.label,
    scorers.kind,
    scorers.twin_of,
    {{ metric_columns(shown) }},
    max(case when metrics.metric = 'auroc' then metrics.note end) as note
from {{ source('evaluation', 'metrics') }} as metrics
inner join {{ ref('scorers') }} as scorers on metrics.scorer = scorers.scorer
where metrics.validation = 'holdout'
group by scorers.scorer, scorers.label, scorers.kind, scorers.twin_of
