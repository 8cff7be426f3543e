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

unit_tests:
  - name: the_index_is_the_weighted_mean_of_the_observed_energies
    model: int_index_totals
    given:
      - input: ref('int_energies')
        format: csv
        rows: |
          stay_id,weight,energy,mean_energy
          a,0.75,1,0.5
          a,0.25,0,0.5
          b,0.25,0.5,0.5
          b,0.75,,0.5
    expect:
      format: csv
      rows: |
        stay_id,bei,bei_equal,observed_weight,lowest_contribution
        a,0.75,0.5,1,-0.125
        b,0.5,0.5,0.25,0
