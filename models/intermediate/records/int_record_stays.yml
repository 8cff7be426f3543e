models:
  - name: int_record_stays
    description: "One row per stay of the records, with its time zero. See core_stays."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: time_zero, data_type: timestamp, description: The admission or the onset of sepsis.}
      - {name: ended_at, data_type: timestamp, description: Its end.}
      - {name: is_named_holdout, data_type: boolean, description: See core_stays.}
      - {name: sort_key, data_type: varchar, description: See core_stays.}
      - {name: stay_row, data_type: bigint, description: See core_stays.}
