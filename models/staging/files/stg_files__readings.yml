models:
  - name: stg_files__readings
    description: "One row per reading and per mapped cell of a stay, timed and parsed, with the reason where it cannot be used."
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
      - {name: stay_id, data_type: varchar, description: The stay; NULL where no usable row has the id.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: code_number, data_type: integer, description: "See raw_readings."}
      - {name: is_later, data_type: boolean, description: See core_observations.}
      - {name: hours, data_type: double, description: Hours since time zero; NULL for a column of the stays.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: raw_value, data_type: varchar, description: "A cell that is set aside, or its time where that is at fault."}
      - {name: unknown_unit, data_type: varchar, description: "The unit column as written, where no conversion from it is known."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
