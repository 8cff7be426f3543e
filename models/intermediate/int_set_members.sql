{{ config(materialized='view') }}

{% for name in ['all', 'outcome_known', 'scored', 'index', 'complete_case', 'event_in_window'] %}
    select '{{ name }}' as analysis_set, stay_id
    from {{ ref('int_analysis_sets') }}
    where in_{{ name }}
    union all
{% endfor %}
select analysis_set, stay_id
from {{ source('robustness', 'robustness_members') }}
union all
select side as analysis_set, stay_id
from {{ source('design', 'splits') }}
