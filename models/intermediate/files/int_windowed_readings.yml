models:
  - name: int_windowed_readings
    description: "One row per reading and per mapped cell of a stay, with its status once the windows are applied."
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
      - {name: stay_id, data_type: varchar, description: "The stay."}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: code_number, data_type: integer, description: "See raw_readings."}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: hours, data_type: double, description: Hours since time zero; NULL for a column of the stays.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: raw_value, data_type: varchar, description: "A cell that is set aside, or its time where that is at fault."}
      - {name: unknown_unit, data_type: varchar, description: "The unit column as written, where no conversion from it is known."}
      - {name: parsed_status, data_type: varchar, description: "Its status before the windows are applied."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
