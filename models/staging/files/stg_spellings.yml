models:
  - name: stg_spellings
    description: One row per different text in a field.
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: raw_unit, data_type: varchar, description: The unit column as written; empty for none.}
      - {name: n_cells, data_type: bigint, description: Cells that hold it.}
      - {name: kind, data_type: varchar, description: See study_fields.}
      - {name: plain, data_type: varchar, description: Trimmed and in lower case.}
      - {name: code, data_type: varchar, description: "As a code, so that 1.0 is 1."}
      - {name: meaning, data_type: varchar, description: See study_spellings; empty for none.}
