models:
  - name: int_record_readings
    description: "With records, what stg_files__readings is without: one row per value of a variable and stay."
    columns:
      - {name: source, data_type: varchar, description: The table that it came from.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: Its row in that file.}
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: code_number, data_type: integer, description: See raw_readings.}
      - {name: is_later, data_type: boolean, description: See core_observations.}
      - {name: hours, data_type: double, description: Hours since time zero.}
      - {name: value, data_type: double, description: The number.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: raw_value, data_type: varchar, description: "The cell, where the row is set aside for it."}
      - {name: unknown_unit, data_type: varchar, description: "The unit as written, where no conversion from it is known."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
