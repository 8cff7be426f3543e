models:
  - name: stg_dates
    description: One row per different date in a field.
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: date_text, data_type: varchar, description: See stg_date_texts.}
      - {name: is_ambiguous, data_type: boolean, description: "Whether the column leaves the order of day, month and year open."}
      - {name: day_number, data_type: double, description: "The date, in days since 1970; NULL if unreadable."}
      - {name: serial_seconds, data_type: double, description: The time of day in Excel's count of days.}
