models:
  - name: input_issues
    description: "One row per cell or row set aside. Rows outside the cohort or the window are only counted, in row_accounting."
    config: {meta: {published: true}}
    columns:
      - {name: source, data_type: varchar, description: "stays, measurements, or another table of the records."}
      - {name: file, data_type: varchar, description: The file.}
      - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: field, data_type: varchar, description: "The variable, or the study file's key."}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: reason, data_type: varchar, description: Why it was set aside; see reasons.}
      - {name: unknown_unit, data_type: varchar, description: "The unit column as written, where no conversion from it is known."}
