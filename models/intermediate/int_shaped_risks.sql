{{ config(materialized='view') }}

with risks as (
    select scorer, stay_id, {{ exact_sum('contribution') }} as risk_score
    from {{ ref('int_shaped_explanations') }}
    group by scorer, stay_id
)

select
    risks.scorer,
    risks.stay_id,
    risks.risk_score,
    {{ logistic('scorers.intercept + scorers.slope * risks.risk_score') }} as probability,
    coalesce(splits.side = 'training', false) as in_sample,
    0 as n_imputed
from risks
inner join {{ source('shaped', 'shaped_scorers') }} as scorers on risks.scorer = scorers.scorer
left join {{ source('design', 'splits') }} as splits on risks.stay_id = splits.stay_id
