models:
  - name: stg_files__stays
    description: "One row per usable row of the stays, with its time zero and its follow-up."
    columns:
      - {name: stay_row, data_type: bigint, description: "The row's place among all rows of the stays, from 1."}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: stay_key, data_type: varchar, description: The id that readings are matched on.}
      - {name: patient_id, data_type: varchar, description: "The person, or else the stay."}
      - {name: sort_key, data_type: varchar, description: See core_stays.}
      - {name: zero_day, data_type: double, description: "The date of time zero, in days since 1970."}
      - {name: zero_clock, data_type: double, description: "Its time of day, in seconds."}
      - {name: zero_zone, data_type: integer, description: "Its offset from UTC, in seconds."}
      - {name: time_zero, data_type: timestamp, description: See core_stays.}
      - {name: ended_at, data_type: timestamp, description: "NULL, since a study file maps no end of the stay."}
      - {name: is_named_holdout, data_type: boolean, description: See core_stays.}
      - {name: status, data_type: varchar, description: See core_outcomes.}
      - {name: days, data_type: double, description: See core_outcomes.}
      - {name: hours, data_type: double, description: See core_outcomes.}
