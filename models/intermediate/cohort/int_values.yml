models:
  - name: int_values
    description: "One row per stay, field and window."
    columns:
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: n_readings, data_type: bigint, description: Usable readings that it was taken from.}
