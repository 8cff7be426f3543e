models:
  - name: int_reading_totals
    description: One row per stay that has timed readings of markers in the window.
    columns:
      - {name: stay_number, data_type: integer, description: See int_source_stays.}
      - {name: n_readings, data_type: bigint, description: How many.}
