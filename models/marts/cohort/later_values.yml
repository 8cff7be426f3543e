models:
  - name: later_values
    description: One row per stay and marker observed at the later time of kinetics.
    config: {meta: {published: true, analysis: kinetics}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: unit, data_type: varchar, description: The canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: n_readings, data_type: bigint, description: Usable readings that it was taken from.}
