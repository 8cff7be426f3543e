models:
  - name: stg_numbers
    description: "One row per different text in a field of numbers, taken apart."
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: raw_unit, data_type: varchar, description: The unit column as written; empty for none.}
      - {name: number, data_type: double, description: The number in the file's unit.}
      - {name: is_ambiguous, data_type: boolean, description: Whether the file leaves its decimal mark open.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: suffix, data_type: varchar, description: "What follows the number, as a unit key."}
