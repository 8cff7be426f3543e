models:
  - name: stg_timed_readings
    description: "Each row of raw_readings, with its time in the columns of stg_reading_times."
