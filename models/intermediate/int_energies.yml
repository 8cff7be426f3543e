models:
  - name: int_energies
    description: One row per covered stay and observed marker.
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: weight, data_type: double, description: Its entropy weight.}
      - {name: equal_weight, data_type: double, description: Its equal weight.}
      - {name: mean_energy, data_type: double, description: Its mean energy in training.}
      - {name: energy, data_type: double, description: From 0 (failed) to 1 (intact); NULL for a marker that was constant in training.}
