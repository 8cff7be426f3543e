{{ config(materialized='view') }}

with risks as (
    select
        scorers.scorer,
        scorers.intercept,
        scorers.slope,
        totals.stay_id,
        1 - case when scorers.scorer = 'bei' then totals.bei else totals.bei_equal end as risk_score
    from {{ ref('int_index_totals') }} as totals
    cross join {{ source('index', 'index_scorers') }} as scorers
)

select
    risks.scorer,
    risks.stay_id,
    risks.risk_score,
    {{ logistic('risks.intercept + risks.slope * risks.risk_score') }} as probability,
    coalesce(splits.side = 'training', false) as in_sample,
    0 as n_imputed
from risks
left join {{ source('design', 'splits') }} as splits on risks.stay_id = splits.stay_id
