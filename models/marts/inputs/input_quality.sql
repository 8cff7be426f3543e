with fates as (
    select field_id, status, n_readings from {{ ref('int_reading_counts') }}
    union all
    select derived.field_id, derived.status, 1 as n_readings
    from {{ ref('int_derived_readings') }} as derived
    inner join {{ ref('int_stays') }} as stays on derived.stay_number = stays.stay_number
),

cells as (
    select
        fates.field_id,
        sum(fates.n_readings) as n_values,
        sum(case when fates.status <> 'used' then fates.n_readings else 0 end) as n_set_aside,
        sum(case when reasons.is_fault then fates.n_readings else 0 end) as n_unusable
    from fates
    inner join {{ ref('reasons') }} as reasons on fates.status = reasons.reason
    where fates.status not in ('missing', 'outside_cohort', 'outside_window')
    group by fates.field_id
),

spread as (
    select
        field_id,
        count(*) as n_stays,
        {{ quantile('value', 0.25) }} as lower_quartile,
        {{ quantile('value', 0.5) }} as median,
        {{ quantile('value', 0.75) }} as upper_quartile
    from {{ ref('int_values') }}
    where not is_later
    group by field_id
),

cohort as (
    select count(*) as n_stays from {{ ref('int_stays') }}
)

select
    fields.name as field,
    fields.role,
    fields.unit,
    cast(coalesce(cells.n_values, 0) as bigint) as n_values,
    cast(coalesce(cells.n_set_aside, 0) as bigint) as n_set_aside,
    cast(coalesce(cells.n_unusable, 0) as bigint) as n_unusable,
    case when fields.role in ('marker', 'covariate', 'comparator') then coalesce(spread.n_stays, 0) end as n_stays,
    case
        when fields.role in ('marker', 'covariate', 'comparator')
            then cast(coalesce(spread.n_stays, 0) as double) / nullif(cohort.n_stays, 0)
    end as coverage,
    spread.lower_quartile,
    spread.median,
    spread.upper_quartile
from {{ source('landed', 'study_fields') }} as fields
left join cells on fields.field_id = cells.field_id
left join spread on fields.field_id = spread.field_id
cross join cohort
where fields.role not in ('keep', 'holdout', 'time', 'entered', 'record', 'admission')
