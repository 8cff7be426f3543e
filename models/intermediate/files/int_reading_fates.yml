models:
  - name: int_reading_fates
    description: "One row per reading and per mapped cell of a stay, with its fate once the cohort and the windows are applied."
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
      - {name: stay_id, data_type: varchar, description: "The stay."}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: raw_value, data_type: varchar, description: "A cell that is set aside, or its time where that is at fault."}
      - {name: unknown_unit, data_type: varchar, description: "The unit column as written, where no conversion from it is known."}
      - {name: parsed_status, data_type: varchar, description: "Its status before the cohort and the windows are applied."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
