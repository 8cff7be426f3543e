models:
  - name: stg_number_texts
    description: One row per different text in a field of numbers that is more than a plain number.
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: plain, data_type: varchar, description: See stg_spellings.}
      - {name: bare, data_type: varchar, description: "The text without marks, flags and labels, and with a bound as its sign."}
