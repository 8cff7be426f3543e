models:
  - name: stg_repeated_readings
    description: "One row per reading that repeats an earlier one exactly, and would change a sum, a mean or a median."
    columns:
      - {name: file_number, data_type: integer, description: "See raw_files."}
      - {name: row_number, data_type: bigint, description: "The row as an editor or spreadsheet numbers it."}
      - {name: code_number, data_type: integer, description: "See raw_readings."}
      - {name: status, data_type: varchar, description: "repeated, or ambiguous_repeat where the study must say; see reasons."}
