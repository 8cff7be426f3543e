models:
  - name: stg_reading_times
    description: One row per different time of a reading.
    columns:
      - {name: raw_time, data_type: varchar, description: The time as written.}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: hours, data_type: double, description: "Hours since time zero, where the file gives those."}
      - {name: day_number, data_type: double, description: "The date, in days since 1970."}
      - {name: clock_seconds, data_type: double, description: The time of day; NULL for a bare date.}
      - {name: zone_seconds, data_type: integer, description: The offset from UTC; NULL where none is written.}
