models:
  - name: int_derived_readings
    description: One row per reading of a first input that pairs with the latest reading of the second.
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
      - {name: stay_number, data_type: integer, description: See int_source_stays.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: hours, data_type: double, description: Hours since time zero; NULL for a column of the stays.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
