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
-- Only course uses the other stays that have a side.
select splits.side as analysis_set, splits.stay_id
from {{ source('design', 'splits') }} as splits
inner join {{ ref('int_analysis_sets') }} as sets on splits.stay_id = sets.stay_id
where sets.in_outcome_known
