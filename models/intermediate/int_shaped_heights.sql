with knots as (
    select
        marker,
        knot,
        value,
        contribution,
        lead(value) over (partition by marker order by knot) as next_value,
        lead(contribution) over (partition by marker order by knot) as next_contribution
    from {{ source('shaped', 'shaped_curves') }}
),

-- A curve is level below its first knot and from its last one on.
segments as (
    select
        marker,
        cast('-infinity' as double) as from_value,
        value as below_value,
        value as knot_value,
        contribution,
        0 as slope
    from knots
    where knot = 1
    union all
    select
        marker,
        value as from_value,
        coalesce(next_value, cast('infinity' as double)) as below_value,
        value as knot_value,
        contribution,
        coalesce((next_contribution - contribution) / (next_value - value), 0) as slope
    from knots
),

-- Values repeat a great deal, and finding a segment costs more than joining the result back.
different_values as (
    select distinct marker, value from {{ ref('marker_values') }}
)

select
    different_values.marker,
    different_values.value,
    segments.contribution + segments.slope * (different_values.value - segments.knot_value) as contribution
from different_values
inner join segments
    on
        different_values.marker = segments.marker
        and different_values.value >= segments.from_value
        and different_values.value < segments.below_value
