models:
  - name: stg_values
    description: "One row per different text in a field of numbers or codes, converted and checked."
    data_tests:
      - grain: {name: stg_values_grain, arguments: {columns: [source, field_id, raw_value, raw_unit]}}
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: raw_value, data_type: varchar, description: The cell as written.}
      - {name: raw_unit, data_type: varchar, description: The unit column as written; empty for none.}
      - {name: n_cells, data_type: bigint, description: Cells that hold it.}
      - {name: status, data_type: varchar, description: "used, or why not; see reasons."}
      - {name: meaning, data_type: varchar, description: See study_spellings.}
      - {name: number, data_type: double, description: "The number in the file's unit, even if implausible."}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: multiply_by, data_type: double, description: See study_units.}
      - {name: divide_by, data_type: double, description: See study_units.}
      - {name: subtract_first, data_type: double, description: See study_units.}
      - {name: plausible_low, data_type: double, description: See study_fields.}
      - {name: plausible_high, data_type: double, description: See study_fields.}

unit_tests:
  - name: a_value_is_converted_before_its_range_is_checked
    description: A unit in the cell beats the unit column, which beats the study file's unit.
    model: stg_values
    given:
      - input: source('landed', 'study_spellings')
        rows: []
      - input: source('landed', 'study_fields')
        rows: [{field_id: 0, name: temperature, kind: number, unit: C, plausible_low: 25, plausible_high: 45}]
      - input: source('landed', 'study_units')
        rows:
          - {field_id: 0, spelling: "", multiply_by: 1, divide_by: 1, subtract_first: 0}
          - {field_id: 0, spelling: C, multiply_by: 1, divide_by: 1, subtract_first: 0}
          - {field_id: 0, spelling: F, multiply_by: 5, divide_by: 9, subtract_first: 32}
      - input: ref('stg_spellings')
        rows:
          - {source: s, field_id: 0, raw_value: "37", raw_unit: ""}
          - {source: s, field_id: 0, raw_value: "104", raw_unit: F}
          - {source: s, field_id: 0, raw_value: "104", raw_unit: ""}
          - {source: s, field_id: 0, raw_value: 95 F, raw_unit: C}
          - {source: s, field_id: 0, raw_value: "38", raw_unit: kg}
      - input: ref('stg_numbers')
        rows:
          - {source: s, field_id: 0, raw_value: "37", raw_unit: "", number: 37, suffix: ""}
          - {source: s, field_id: 0, raw_value: "104", raw_unit: F, number: 104, suffix: ""}
          - {source: s, field_id: 0, raw_value: "104", raw_unit: "", number: 104, suffix: ""}
          - {source: s, field_id: 0, raw_value: 95 F, raw_unit: C, number: 95, suffix: f}
          - {source: s, field_id: 0, raw_value: "38", raw_unit: kg, number: 38, suffix: ""}
    expect:
      rows:
        - {number: 37, value: 37, status: used}
        - {number: 104, value: 40, status: used}
        - {number: 104, value: null, status: implausible}
        - {number: 95, value: 35, status: used}
        - {number: 38, value: null, status: unknown_unit}
