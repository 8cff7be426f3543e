with steps as (
    select 0 as step, 'All stays' as name
    union
    select step, name from {{ study('criteria') }}
),

stays as (
    select stays.patient_id, exclusions.step as excluded_at, exclusions.lacks_value
    from {{ ref('int_source_stays') }} as stays
    left join {{ ref('int_exclusions') }} as exclusions on stays.stay_number = exclusions.stay_number
),

reached as (
    select
        steps.step,
        steps.name,
        stays.patient_id,
        stays.lacks_value,
        coalesce(stays.excluded_at = steps.step, false) as is_excluded
    from steps
    left join stays on coalesce(stays.excluded_at, steps.step) >= steps.step
)

select
    step,
    name,
    count(case when not is_excluded then patient_id end) as n_stays,
    count(distinct case when not is_excluded then patient_id end) as n_patients,
    count(case when is_excluded then 1 end) as n_excluded,
    count(distinct case when is_excluded then patient_id end) as n_patients_with_exclusion,
    count(case when is_excluded and lacks_value then 1 end) as n_without_value
from reached
group by step, name
