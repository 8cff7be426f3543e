{{ config(materialized='view') }}

with totals as (
    select * from {{ ref('int_index_totals') }}
),

whole_panel as (
    select
        {{ exact_sum('weight * mean_energy') }} as mean_bei,
        {{ exact_sum('equal_weight * mean_energy') }} as mean_bei_equal
    from {{ source('index', 'marker_weights') }}
),

terms as (
    select
        energies.stay_id,
        energies.marker as term,
        energies.value,
        coalesce(energies.mean_energy - energies.energy, 0) * energies.weight / totals.observed_weight as for_bei,
        coalesce(energies.mean_energy - energies.energy, 0) / totals.n_energies as for_bei_equal
    from {{ ref('int_energies') }} as energies
    inner join totals on energies.stay_id = totals.stay_id
    union all
    select
        totals.stay_id,
        'baseline' as term,
        cast(null as double) as value,
        1 - whole_panel.mean_bei as for_bei,
        1 - whole_panel.mean_bei_equal as for_bei_equal
    from totals
    cross join whole_panel
    union all
    select
        totals.stay_id,
        'missing_markers' as term,
        cast(null as double) as value,
        {{ rounded('whole_panel.mean_bei - totals.expected_bei', 14) }} as for_bei,
        {{ rounded('whole_panel.mean_bei_equal - totals.expected_bei_equal', 14) }} as for_bei_equal
    from totals
    cross join whole_panel
)

select
    scorers.scorer,
    terms.stay_id,
    terms.term,
    case when scorers.scorer = 'bei' then terms.for_bei else terms.for_bei_equal end as contribution,
    terms.value,
    cast(null as string) as level,
    false as is_imputed
from terms
cross join {{ source('scoring', 'scorer_descriptions') }} as scorers
where scorers.scorer in ('bei', 'bei_equal')
