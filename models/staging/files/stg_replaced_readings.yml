models:
  - name: stg_replaced_readings
    description: "One row per reading that measurements.entered sets aside."
    columns:
      - {name: file_number, data_type: integer, description: "See raw_files."}
      - {name: row_number, data_type: bigint, description: "The row as an editor or spreadsheet numbers it."}
      - {name: code_number, data_type: integer, description: "See raw_readings."}
      - {name: status, data_type: varchar, description: "replaced, or why the order of entry is not known; see reasons."}
