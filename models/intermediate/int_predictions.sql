{{ config(materialized='view') }}

{{ union_parts([
    source('index', 'index_predictions'),
    source('shaped', 'shaped_predictions'),
    source('baselines', 'baseline_predictions'),
    source('comparators', 'comparator_predictions'),
    source('models', 'model_predictions'),
    source('robustness', 'robustness_predictions'),
], 'scorer, validation, repetition, fold, stay_id, risk_score, probability, alert') }}
