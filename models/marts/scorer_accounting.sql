with predicted as (
    select
        scorer,
        validation,
        repetition,
        count(risk_score) as n_scored,
        count(*) - count(risk_score) as n_unscored
    from {{ ref('int_predictions') }}
    group by scorer, validation, repetition
),

expected as (
    select members.analysis_set, coalesce(splits.side, 'external') as side, count(*) as n_stays
    from {{ ref('int_set_members') }} as members
    left join {{ source('design', 'splits') }} as splits on members.stay_id = splits.stay_id
    left join {{ source('frozen', 'recognised_stays') }} as recognised on members.stay_id = recognised.stay_id
    where coalesce(recognised.is_external, true)
    group by members.analysis_set, coalesce(splits.side, 'external')
)

select
    predicted.scorer,
    predicted.validation,
    predicted.repetition,
    scorers.analysis_set,
    coalesce(expected.n_stays, 0) as n_stays,
    predicted.n_scored,
    predicted.n_unscored
from predicted
left join {{ ref('scorers') }} as scorers on predicted.scorer = scorers.scorer
left join expected
    on
        scorers.analysis_set = expected.analysis_set
        and expected.side = case
            when predicted.validation in ('cv', 'loo') then 'training' else predicted.validation
        end
