models:
  - name: int_summaries
    description: "One row per stay of the source, variable and window: the value that its readings give."
    columns:
      - {name: stay_number, data_type: integer, description: "See int_source_stays."}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: n_readings, data_type: bigint, description: Usable readings that it was taken from.}
