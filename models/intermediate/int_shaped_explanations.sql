{{ config(materialized='view') }}

with covered as (
    select analysis_sets.stay_id, fitted.baseline
    from {{ ref('int_analysis_sets') }} as analysis_sets
    cross join {{ source('shaped', 'shaped_model') }} as fitted
    where analysis_sets.in_scored and fitted.baseline is not null
),

terms as (
    select covered.stay_id, panel.marker as term, coalesce(heights.contribution, 0) as contribution, observed.value
    from covered
    cross join {{ source('shaped', 'shaped_markers') }} as panel
    left join {{ ref('marker_values') }} as observed
        on covered.stay_id = observed.stay_id and panel.marker = observed.marker
    left join {{ ref('int_shaped_heights') }} as heights
        on observed.marker = heights.marker and observed.value = heights.value
    union all
    select stay_id, 'baseline' as term, baseline as contribution, cast(null as double) as value
    from covered
)

select 'bei_shaped' as scorer, stay_id, term, contribution, value, cast(null as string) as level, false as is_imputed
from terms
