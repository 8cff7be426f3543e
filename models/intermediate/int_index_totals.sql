with sums as (
    select
        stay_id,
        {{ exact_sum('weight') }} as observed_weight,
        {{ exact_sum('weight * energy') }} as weighted_energy,
        {{ exact_sum('weight * mean_energy') }} as weighted_mean,
        count(*) as n_energies,
        {{ exact_sum('energy') }} as plain_energy,
        {{ exact_sum('mean_energy') }} as plain_mean,
        min({{ rounded('weight * (energy - mean_energy)', 12) }}) as lowest_contribution
    from {{ ref('int_energies') }}
    where energy is not null
    group by stay_id
)

select
    stay_id,
    observed_weight,
    n_energies,
    lowest_contribution,
    {{ rounded('weighted_energy / observed_weight', 12) }} as bei,
    {{ rounded('plain_energy / n_energies', 12) }} as bei_equal,
    weighted_mean / observed_weight as expected_bei,
    plain_mean / n_energies as expected_bei_equal
from sums
