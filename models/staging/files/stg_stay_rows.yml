models:
  - name: stg_stay_rows
    description: "One row per row of the stays, with its fate."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_row, data_type: bigint, description: "The row's place among all rows of the stays, from 1."}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
      - {name: first_row_number, data_type: bigint, description: The first row with this id.}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: stay_key, data_type: varchar, description: The id that readings are matched on.}
      - {name: visit_number, data_type: integer, description: "See raw_stays."}
      - {name: patient_id, data_type: varchar, description: "The person, where known."}
      - {name: content_digest, data_type: varchar, description: A digest of the row's mapped cells.}
      - {name: main_row, data_type: bigint, description: "The row that is the stay to which its cells belong; NULL where they are not used."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
