models:
  - name: core_record_prescriptions
    description: "One row per order of a drug."
    columns:
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission; NULL where it is not known.}
      - {name: drug, data_type: varchar, description: The drug's name.}
      - {name: route, data_type: varchar, description: How it is given.}
      - {name: started_at, data_type: timestamp, description: Its start.}
      - {name: ended_at, data_type: timestamp, description: Its end.}
      - {name: is_antibiotic, data_type: boolean, description: NULL where its name must decide.}
