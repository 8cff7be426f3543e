models:
  - name: stg_records__culture_rows
    description: "One row per row of the cultures, with the reason where it cannot be used."
    columns:
      - {name: source, data_type: varchar, description: The table that it came from.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: Its row in that file.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission.}
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: culture_id, data_type: varchar, description: The specimen.}
      - {name: taken_at, data_type: timestamp, description: When it was taken.}
      - {name: has_time, data_type: boolean, description: False where only the date is known.}
      - {name: specimen, data_type: varchar, description: The kind of specimen.}
      - {name: is_positive, data_type: boolean, description: Whether something grew; NULL where that is not known.}
      - {name: raw_value, data_type: varchar, description: "The cell, where the row is set aside for it."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
