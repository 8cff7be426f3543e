models:
  - name: int_reading_counts
    description: "One row per source, field, fate and window."
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: n_readings, data_type: bigint, description: How many.}
      - {name: first_row_number, data_type: bigint, description: The lowest row among them.}
