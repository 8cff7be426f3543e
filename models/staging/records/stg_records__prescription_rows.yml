models:
  - name: stg_records__prescription_rows
    description: "One row per prescription, with the reason where it cannot be used."
    columns:
      - {name: source, data_type: varchar, description: The table that it came from.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: Its row in that file.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission.}
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: drug, data_type: varchar, description: The drug's name.}
      - {name: route, data_type: varchar, description: The route.}
      - {name: started_at, data_type: timestamp, description: Its start.}
      - {name: ended_at, data_type: timestamp, description: Its end.}
      - {name: is_antibiotic, data_type: boolean, description: True where the source says so; NULL leaves it to the name and route.}
      - {name: raw_value, data_type: varchar, description: "The cell, where the row is set aside for it."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
