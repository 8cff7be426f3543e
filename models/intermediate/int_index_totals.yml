models:
  - name: int_index_totals
    description: One row per scored stay.
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: observed_weight, data_type: double, description: The weight of its observed markers.}
      - {name: n_energies, data_type: bigint, description: Its markers that have an energy.}
      - {name: lowest_contribution, data_type: double, description: Its most negative tipping contribution.}
      - {name: bei, data_type: double, description: The index.}
      - {name: bei_equal, data_type: double, description: The index with equal weights.}
      - {name: expected_bei, data_type: double, description: The index if its observed markers were all at their training means.}
      - {name: expected_bei_equal, data_type: double, description: The same with equal weights.}
