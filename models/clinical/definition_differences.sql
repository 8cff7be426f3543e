with hourly as (
    select
        {% for definitions in hourly_variants() %}
            count(distinct case when sofa_{{ definitions }} <> sofa_mimic_code then stay_id end) as n_{{ definitions }},
        {% endfor %}
        0 as n_of_other_rules
    from {{ ref('int_sofa_hours') }}
    where
        {% for definitions in hourly_variants() %}
            {{ 'or' if not loop.first }} sofa_{{ definitions }} <> sofa_mimic_code
        {% endfor %}
),

stays as (
    select days.definitions, days.stay_id, days.sofa, onsets.suspected_at
    from {{ ref('int_sofa_first_days') }} as days
    left join {{ ref('int_sepsis_onsets') }} as onsets
        on days.definitions = onsets.definitions and days.stay_id = onsets.stay_id
),

counts as (
    select
        changed.definitions,
        count(*) as n_stays,
        count(case when changed.sofa <> original.sofa then 1 end) as n_first_day_changed,
        count(changed.suspected_at) as n_sepsis,
        count(case when original.suspected_at is null then changed.suspected_at end) as n_sepsis_gained,
        count(case when changed.suspected_at is null then original.suspected_at end) as n_sepsis_lost,
        count(case when changed.suspected_at <> original.suspected_at then 1 end) as n_onset_moved
    from stays as changed
    inner join stays as original on changed.stay_id = original.stay_id and original.definitions = 'mimic_code'
    group by changed.definitions
),

inputs as (
    select
        exists (select 1 from {{ ref('int_antibiotics') }})
        and exists (select 1 from {{ ref('int_cultures') }}) as can_show_sepsis
)

select
    rules.position,
    rules.rule,
    rules.mimic_code,
    rules.published,
    counts.n_stays,
    case rules.rule
        {% for definitions in hourly_variants() %}
            when '{{ definitions }}' then hourly.n_{{ definitions }}
        {% endfor %}
        else hourly.n_of_other_rules
    end as n_hourly_changed,
    counts.n_first_day_changed,
    {% for column in ['n_sepsis', 'n_sepsis_gained', 'n_sepsis_lost', 'n_onset_moved'] %}
        case when inputs.can_show_sepsis then counts.{{ column }} end as {{ column }}
        {%- if not loop.last %},{% endif %}
    {% endfor %}
from {{ ref('definition_rules') }} as rules
inner join counts on rules.rule = counts.definitions
cross join hourly
cross join inputs
