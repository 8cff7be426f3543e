{{ union_parts([
    ref('int_index_risks'),
    source('scoring', 'scorer_scores'),
], 'scorer, stay_id, risk_score, probability, in_sample, n_imputed') }}
