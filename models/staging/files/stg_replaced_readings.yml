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
      - input: ref('stg_timed_readings')
        format: sql
        rows: |
          select *, 0 as file_number, 'a' as stay_id, null::double as day_number, null::double as clock_seconds, null::int as zone_seconds
          from (values (2, 0, 1, '90'), (3, 0, 1, '100'), (4, 1, 1, '200'), (5, 0, 2, '200')) as given (row_number, code_number, hours, raw_entered)
    expect:
      rows:
        - {row_number: 2, status: replaced}
