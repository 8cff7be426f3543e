models:
  - name: stg_records__treatment_rows
    description: "One row per infusion or episode of ventilation, at its drug's canonical rate, with the reason where it cannot be used."
    columns:
      - {name: source, data_type: varchar, description: The table that it came from.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: Its row in that file.}
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: concept, data_type: varchar, description: "What was measured, given or done."}
      - {name: started_at, data_type: timestamp, description: Its start.}
      - {name: ended_at, data_type: timestamp, description: Its end.}
      - {name: rate, data_type: double, description: The rate.}
      - {name: raw_value, data_type: varchar, description: "The cell, where the row is set aside for it."}
      - {name: unknown_unit, data_type: varchar, description: "The unit as written, where no conversion from it is known."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
