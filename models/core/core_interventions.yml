models:
  - name: core_interventions
    description: "One row per episode of a drug, of ventilation or of other care."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: concept, data_type: varchar, description: What was given or done.}
      - {name: start_hours, data_type: double, description: "Its start, in hours since time zero."}
      - {name: end_hours, data_type: double, description: "Its end; NULL while it goes on, and for what takes no time."}
      - {name: rate, data_type: double, description: A drug's rate in its canonical unit.}
