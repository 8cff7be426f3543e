with observed as (
    select
        marker_values.stay_id,
        marker_values.marker,
        marker_values.value,
        markers.direction,
        case
            when markers.direction = 'two_sided'
                then {{ distance_outside('marker_values.value', 'markers.normal_low', 'markers.normal_high') }}
            else marker_values.value
        end as x
    from {{ ref('marker_values') }} as marker_values
    inner join {{ ref('markers') }} as markers on marker_values.marker = markers.marker
    inner join {{ ref('int_analysis_sets') }} as analysis_sets on marker_values.stay_id = analysis_sets.stay_id
    where analysis_sets.in_scored
),

scaled as (
    select
        observed.*,
        weights.weight,
        weights.equal_weight,
        weights.mean_energy,
        (case when weights.is_logged then log10(greatest(observed.x, 0) + 1) else observed.x end - weights.scale_low)
        / (weights.scale_high - weights.scale_low) as unclipped
    from observed
    inner join {{ source('index', 'marker_weights') }} as weights on observed.marker = weights.marker
),

-- Clip to the range from 0 to 1. greatest() and least() skip NULL, so they would give a constant marker an energy.
clipped as (
    select *, case when unclipped < 0 then 0 when unclipped > 1 then 1 else unclipped end as scaled
    from scaled
)

select
    stay_id,
    marker,
    value,
    weight,
    equal_weight,
    mean_energy,
    case when direction = 'low_is_bad' then scaled else 1 - scaled end as energy
from clipped
