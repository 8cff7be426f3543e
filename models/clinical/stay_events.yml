models:
  - name: stay_events
    description: "One row per stay and event on its timeline, from 3 days before it to 6 days after it."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: kind, data_type: varchar, description: "stay, culture, antibiotic, infusion or lactate."}
      - {name: name, data_type: varchar, description: The specimen or the drug.}
      - {name: started_at, data_type: timestamp, description: Its time or start.}
      - {name: ended_at, data_type: timestamp, description: "Its end, where it has one."}
      - {name: value, data_type: double, description: "A lactate in mmol/L, an infusion's highest rate, or 1 for a positive culture and 0 for a negative one."}
