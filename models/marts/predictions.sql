{{ config(materialized='view') }}

select scorer, validation, repetition, fold, stay_id, risk_score, probability, alert
from {{ ref('int_predictions') }}
where risk_score is not null
