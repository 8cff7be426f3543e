models:
  - name: core_record_treatments
    description: "One row per infusion at one rate, or per episode of ventilation."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: concept, data_type: varchar, description: "The drug, invasive_ventilation or noninvasive_ventilation."}
      - {name: started_at, data_type: timestamp, description: Its start.}
      - {name: ended_at, data_type: timestamp, description: Its end; NULL while it goes on.}
      - {name: rate, data_type: double, description: A catecholamine's rate in µg/kg/min.}
