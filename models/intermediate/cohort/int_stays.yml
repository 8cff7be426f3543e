models:
  - name: int_stays
    description: One row per stay of the cohort.
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_row, data_type: bigint, description: "The row's place among all rows of the stays, from 1."}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: patient_id, data_type: varchar, description: "The person, or else the stay."}
      - {name: zero_day, data_type: double, description: "The date of time zero, in days since 1970."}
      - {name: is_named_holdout, data_type: boolean, description: Whether the study's holdout rule names this stay.}
      - {name: had_event, data_type: integer, description: "1 or 0, at any time during follow-up."}
      - {name: had_competing_event, data_type: boolean, description: Whether its code is among outcome.competing.}
      - {name: stay_number, data_type: integer, description: "See int_source_stays."}
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: days, data_type: double, description: Days to the event or to last contact.}
      - {name: hours, data_type: double, description: "The same in hours, with the times of day where both are known."}
