with parts as (
    {{ union_parts([
        source('scoring', 'scorer_descriptions'),
        source('robustness', 'robustness_scorers'),
    ], 'scorer, label, kind, analysis_set, twin_of, n_parameters, intercept, slope, threshold') }}
)

select
    *,
    case
        when kind = 'comparator' and n_parameters = 0 and slope is null then 'as_given'
        when intercept = 0 and slope = 1 then 'fitted'
        when slope is not null then 'logistic_map'
    end as probability_source
from parts
