models:
  - name: stg_records__readings
    description: The usable readings. See core_record_readings.
