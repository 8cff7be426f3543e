models:
  - name: suspected_infections
    description: "One row per order of an antibiotic, with the culture that makes it a suspected infection, if there is one."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: order_number, data_type: integer, description: "Its place among the patient's antibiotics, from 1."}
      - {name: stay_id, data_type: varchar, description: The stay during which it started; NULL outside the ICU.}
      - {name: antibiotic, data_type: varchar, description: The drug.}
      - {name: antibiotic_at, data_type: timestamp, description: Its start.}
      - {name: culture_at, data_type: timestamp, description: When the culture was taken; NULL where none pairs with it.}
      - {name: suspected_at, data_type: timestamp, description: The earlier of the two; NULL where no culture pairs with it.}
      - {name: specimen, data_type: varchar, description: The culture's type.}
      - {name: is_positive, data_type: boolean, description: Whether an organism grew.}
