models:
  - name: int_source_stays
    description: "One row per stay of the source, before any criterion."
    columns:
      - {name: stay_id, data_type: varchar, description: "The stay."}
      - {name: patient_id, data_type: varchar, description: "The person, or else the stay."}
      - {name: time_zero, data_type: timestamp, description: "When the stay began."}
      - {name: stay_number, data_type: integer, description: "Its place among all stays, from 1, whatever the order of the file."}
