models:
  - name: int_exclusions
    description: "One row per stay that is not in the cohort."
    columns:
      - {name: stay_number, data_type: integer, description: "See int_source_stays."}
      - {name: step, data_type: integer, description: "The first criterion that it did not meet."}
      - {name: lacks_value, data_type: boolean, description: "Whether it lacks the value or the time zero that the criterion needs."}
