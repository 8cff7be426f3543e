models:
  - name: core_record_cultures
    description: "One row per specimen sent to microbiology."
    columns:
      - {name: culture_id, data_type: varchar, description: The specimen.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: taken_at, data_type: timestamp, description: When it was taken; midnight where only the date is known.}
      - {name: has_time, data_type: boolean, description: Whether the time of day is known.}
      - {name: specimen, data_type: varchar, description: Its type.}
      - {name: is_positive, data_type: boolean, description: Whether an organism grew.}
