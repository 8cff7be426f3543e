models:
  - name: core_stays
    description: "One row per stay that the source holds, before any criterion of the cohort."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay., data_tests: [unique, not_null]}
      - {name: patient_id, data_type: varchar, description: "The person, or else the stay."}
      - {name: time_zero, data_type: timestamp, description: "When the stay began, on the hospital's clock; NULL where the source has no dates."}
      - {name: ended_at, data_type: timestamp, description: When it ended; NULL where that is not known.}
      - {name: is_named_holdout, data_type: boolean, description: Whether the study's holdout rule names this stay.}
      - {name: sort_key, data_type: varchar, description: "What orders the stays: the id, or a digest of the content where there are no ids."}
      - {name: stay_row, data_type: bigint, description: "The stay's row in its source, from 1; NULL where the source does not number its rows."}
