with timed as (
    select
        given.stay_id,
        given.concept,
        {{ hours_between('stays.time_zero', 'given.observed_at') }} as hours,
        case when not isnan(given.value) then given.value end as value,
        given.qualifier,
        nullif(lower(trim(given.level)), '') as level,
        stays.stay_id is not null as has_stay
    from {{ ref('stg_project__given_observations') }} as given
    left join {{ ref('stg_project__stays') }} as stays on given.stay_id = stays.stay_id
)

select
    timed.stay_id,
    timed.concept,
    timed.hours,
    timed.value,
    timed.qualifier,
    case when timed.value is null then timed.level end as level,
    case
        when not timed.has_stay then 'outside_cohort'
        when fields.name is null and known.marker is null then 'unmapped_code'
        when timed.value is null and timed.level is null then 'missing'
        when timed.value is null and coalesce(fields.role, 'marker') = 'marker' then 'unreadable'
        -- A reading without a time could be from after the window. A covariate, such as age, needs none.
        when timed.hours is null and coalesce(fields.role, 'marker') = 'marker' then 'no_time'
        when timed.value < coalesce(fields.plausible_low, known.plausible_low) then 'implausible'
        when timed.value > coalesce(fields.plausible_high, known.plausible_high) then 'implausible'
        else 'used'
    end as status
from timed
left join {{ ref('stg_project__study_fields') }} as fields on timed.concept = fields.name
left join {{ ref('marker_catalogue') }} as known on timed.concept = known.marker
