models:
  - name: stg_records__reading_rows
    description: "One row per reading of a mapped concept, in its canonical unit, with the reason where it cannot be used."
    columns:
      - {name: source, data_type: varchar, description: The table that it came from.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: Its row in that file.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission.}
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: concept, data_type: varchar, description: "What was measured, given or done."}
      - {name: code_number, data_type: integer, description: See raw_readings.}
      - {name: observed_at, data_type: timestamp, description: When it was measured or happened.}
      - {name: value, data_type: double, description: The number.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: label, data_type: varchar, description: "The text, for the few concepts that need it."}
      - {name: specimen_id, data_type: varchar, description: The laboratory's specimen.}
      - {name: entered_at, data_type: timestamp, description: When it was stored.}
      - {name: raw_value, data_type: varchar, description: "The cell, where the row is set aside for it."}
      - {name: unknown_unit, data_type: varchar, description: "The unit as written, where no conversion from it is known."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
