{{ config(materialized='view') }}

{{ union_parts([
    source('scoring', 'scorer_predictions'),
    source('robustness', 'robustness_predictions'),
], 'scorer, validation, repetition, fold, stay_id, risk_score, probability, alert') }}
