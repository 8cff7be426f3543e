models:
  - name: stg_tables__episodes
    description: "One row per infusion, ventilation, antibiotic or culture in a hospital's own tables, parsed."
    columns:
      - {name: source, data_type: varchar, description: The table that it came from.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: Its row in that file.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: admission_id, data_type: varchar, description: The hospital admission.}
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: started_at, data_type: timestamp, description: Its start.}
      - {name: ended_at, data_type: timestamp, description: Its end.}
      - {name: has_time, data_type: boolean, description: False where only the date is known.}
      - {name: rate, data_type: double, description: The rate.}
      - {name: unit, data_type: varchar, description: The unit as written; empty for none.}
      - {name: weight, data_type: double, description: The weight in kg.}
      - {name: name, data_type: varchar, description: The drug or the specimen.}
      - {name: route, data_type: varchar, description: The route.}
      - {name: raw_value, data_type: varchar, description: "The cell, where the row is set aside for it."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
