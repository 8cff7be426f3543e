models:
  - name: core_record_stays
    description: "One row per ICU stay of a source of raw records. All times of these five tables are on the hospital's clock."
    data_tests:
      - grain: {name: core_record_stays_grain, arguments: {columns: [stay_id]}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission; NULL where it is not known.}
      - {name: admitted_at, data_type: timestamp, description: When it began.}
      - {name: discharged_at, data_type: timestamp, description: When it ended; NULL while it goes on.}
