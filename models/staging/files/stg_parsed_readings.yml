models:
  - name: stg_parsed_readings
    description: "Each row of stg_timed_readings, with its value in the canonical unit or the reason why it has none."
