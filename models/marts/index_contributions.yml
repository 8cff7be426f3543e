models:
  - name: index_contributions
    description: One row per scored stay and observed marker.
    config: {meta: {published: true, analysis: index}}
    data_tests:
      - holds: {name: energy_is_a_share, arguments: {condition: "energy is null or energy between 0 and 1"}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: energy, data_type: double, description: From 0 (failed) to 1 (intact); NULL for a marker that was constant in training.}
      - {name: tipping_contribution, data_type: double, description: Weight × (energy − mean training energy). Negative means worse than the cohort.}
