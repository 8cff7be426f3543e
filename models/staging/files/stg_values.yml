models:
  - name: stg_values
    description: "One row per different text in a field of numbers or codes, converted and checked."
    data_tests:
      - grain: {name: stg_values_grain, arguments: {columns: [source, field_id, raw_value, raw_unit]}}
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: raw_unit, data_type: varchar, description: The unit column as written; empty for none.}
      - {name: n_cells, data_type: bigint, description: Cells that hold it.}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: meaning, data_type: varchar, description: See study_spellings.}
      - {name: number, data_type: double, description: "The number in the file's unit, even if implausible."}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
