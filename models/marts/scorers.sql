{{ union_parts([
    source('index', 'index_scorers'),
    source('shaped', 'shaped_scorers'),
    source('baselines', 'baseline_scorers'),
    source('comparators', 'comparator_scorers'),
    source('models', 'model_scorers'),
    source('robustness', 'robustness_scorers'),
], 'scorer, label, kind, analysis_set, twin_of, n_parameters, intercept, slope, threshold') }}
