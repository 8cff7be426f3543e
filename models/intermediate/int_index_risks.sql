{{ config(materialized='view') }}

with risks as (
    select 'bei' as scorer, stay_id, 1 - bei as risk_score
    from {{ ref('int_index_totals') }}
    union all
    select 'bei_equal' as scorer, stay_id, 1 - bei_equal as risk_score
    from {{ ref('int_index_totals') }}
    union all
    select scorer, stay_id, {{ exact_sum('contribution') }} as risk_score
    from {{ ref('int_shaped_explanations') }}
    group by scorer, stay_id
    union all
    select scorer, stay_id, {{ exact_sum('contribution') }} as risk_score
    from {{ ref('int_course_explanations') }}
    group by scorer, stay_id
)

select
    risks.scorer,
    risks.stay_id,
    risks.risk_score,
    {{ logistic('maps.intercept + maps.slope * risks.risk_score') }} as probability,
    coalesce(splits.side = 'training', recognised.in_sample, false)
    and (risks.scorer = 'course' or stays.outcome_status <> 'ended_in_window') as in_sample,
    0 as n_imputed
from risks
inner join {{ source('scoring', 'scorer_descriptions') }} as maps on risks.scorer = maps.scorer
inner join {{ ref('stays') }} as stays on risks.stay_id = stays.stay_id
left join {{ source('design', 'splits') }} as splits on risks.stay_id = splits.stay_id
left join {{ source('frozen', 'recognised_stays') }} as recognised on risks.stay_id = recognised.stay_id
