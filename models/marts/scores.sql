{{ union_parts([
    ref('int_index_risks'),
    source('comparators', 'comparator_scores'),
    source('models', 'model_scores'),
], 'scorer, stay_id, risk_score, probability, in_sample, n_imputed') }}
