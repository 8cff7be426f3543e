models:
  - name: stg_date_texts
    description: "One row per different text in a field of dates, split into its date and its time of day."
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: is_missing, data_type: boolean, description: Whether it is a spelling of missing.}
      - {name: date_text, data_type: varchar, description: The date.}
      - {name: clock_text, data_type: varchar, description: The time of day and its zone; empty for none.}
