with totals as (
    select * from {{ ref('int_index_totals') }}
),

panel as (
    select count(*) as n_markers from {{ source('index', 'marker_weights') }}
),

observed as (
    select stay_id, count(*) as n_markers
    from {{ ref('marker_values') }}
    group by stay_id
),

tipping as (
    select contributions.stay_id, min(contributions.marker) as marker
    from {{ ref('index_contributions') }} as contributions
    inner join totals on contributions.stay_id = totals.stay_id
    where
        totals.lowest_contribution < 0
        and {{ rounded('contributions.tipping_contribution', 12) }} = totals.lowest_contribution
    group by contributions.stay_id
),

-- The margin keeps a score that equals a cut point in the lower tier, despite rounding errors.
tiers as (
    select energy_tier, coalesce(bei_above, -1) + 5e-13 as above, coalesce(bei_up_to, 2) + 5e-13 as up_to
    from {{ source('index', 'energy_tiers') }}
)

select
    stays.stay_id,
    totals.bei,
    cast(coalesce(observed.n_markers, 0) as double) / panel.n_markers as coverage,
    tipping.marker as tipping_marker,
    tiers.energy_tier,
    case
        when not stays.in_scored then 'low_coverage'
        when totals.bei is null then 'no_weighted_marker'
    end as unscored_reason
from {{ ref('int_analysis_sets') }} as stays
cross join panel
left join observed on stays.stay_id = observed.stay_id
left join totals on stays.stay_id = totals.stay_id
left join tipping on stays.stay_id = tipping.stay_id
left join tiers on totals.bei > tiers.above and totals.bei <= tiers.up_to
where panel.n_markers > 0
