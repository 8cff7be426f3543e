{{ config(materialized='view') }}

{{ union_parts([
    ref('int_index_explanations'),
    ref('int_shaped_explanations'),
    source('comparators', 'comparator_explanations'),
    source('models', 'model_explanations'),
], 'scorer, stay_id, term, contribution, value, level, is_imputed') }}
