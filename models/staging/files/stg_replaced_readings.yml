models:
  - name: stg_replaced_readings
    description: "One row per reading that measurements.entered sets aside."
    columns:
      - {name: file_number, data_type: integer, description: "See raw_files."}
      - {name: row_number, data_type: bigint, description: "The row as an editor or spreadsheet numbers it."}
      - {name: code_number, data_type: integer, description: "See raw_readings."}
      - {name: status, data_type: varchar, description: "replaced, or why the order of entry is not known; see reasons."}

unit_tests:
  - name: the_last_entered_result_of_a_draw_stands
    description: Rows 4 and 5 have another code and another time, so they replace nothing.
    model: stg_replaced_readings
    given:
      - input: source('landed', 'study_fields')
        rows:
          - {field_id: 9, role: entered}
      - input: ref('stg_timestamps')
        rows: []
      - input: ref('stg_reading_times')
        rows:
          - {raw_time: "1", hours: 1}
          - {raw_time: "1:00", hours: 1}
          - {raw_time: "2", hours: 2}
      - input: source('landed', 'raw_readings')
        rows:
          - {row_number: 2, stay_id: a, code_number: 0, raw_time: "1", raw_entered: "90"}
          - {row_number: 3, stay_id: a, code_number: 0, raw_time: "1:00", raw_entered: "100"}
          - {row_number: 4, stay_id: a, code_number: 1, raw_time: "1", raw_entered: "200"}
          - {row_number: 5, stay_id: a, code_number: 0, raw_time: "2", raw_entered: "200"}
    expect:
      rows:
        - {row_number: 2, status: replaced}
