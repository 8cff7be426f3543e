select
    energies.stay_id,
    energies.marker,
    energies.value,
    energies.energy,
    energies.weight * (energies.energy - energies.mean_energy) as tipping_contribution
from {{ ref('int_energies') }} as energies
inner join {{ ref('int_index_totals') }} as totals on energies.stay_id = totals.stay_id
