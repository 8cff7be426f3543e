models:
  - name: stg_far_readings
    description: "One row, from which the input gate tells whether a column of hours holds minutes."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: share_far_off, data_type: double, description: "The share of readings over a week from time zero, and beyond twice the last window's end."}
