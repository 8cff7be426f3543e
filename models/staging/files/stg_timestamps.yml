models:
  - name: stg_timestamps
    description: One row per different text in a field of dates.
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: day_number, data_type: double, description: "The date, in days since 1970."}
      - {name: clock_seconds, data_type: double, description: The time of day; NULL for a bare date.}
      - {name: zone_seconds, data_type: integer, description: The offset from UTC; NULL where none is written.}
