models:
  - name: stg_stay_cells
    description: "One row per mapped cell of the stays, parsed."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_row, data_type: bigint, description: "The row's place among all rows of the stays, from 1."}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: role, data_type: varchar, description: See study_fields.}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: raw_unit, data_type: varchar, description: "See raw_stay_cells."}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: meaning, data_type: varchar, description: See study_spellings.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: day_number, data_type: double, description: "The date, in days since 1970."}
      - {name: clock_seconds, data_type: double, description: The time of day; NULL for a bare date.}
      - {name: zone_seconds, data_type: integer, description: The offset from UTC; NULL where none is written.}
