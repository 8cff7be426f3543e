{{ config(materialized='view') }}

{{ union_parts([
    ref('int_index_explanations'),
    ref('int_shaped_explanations'),
    ref('int_course_explanations'),
    source('scoring', 'scorer_explanations'),
], 'scorer, stay_id, term, contribution, value, level, is_imputed') }}
