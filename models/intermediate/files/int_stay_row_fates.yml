models:
  - name: int_stay_row_fates
    description: "One row per row of the stays, with its fate once the criteria of the cohort are applied."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_row, data_type: bigint, description: "See stg_stay_rows."}
      - {name: file_number, data_type: integer, description: "See raw_files."}
      - {name: row_number, data_type: bigint, description: "The row as an editor or spreadsheet numbers it."}
      - {name: stay_id, data_type: varchar, description: "The stay."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
