models:
  - name: stg_far_readings
    description: "One row, from which the input gate tells whether the readings' times are in a smaller unit than the study says."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: share_far_off, data_type: double, description: "The share of readings over a week from time zero, and beyond twice the last window's end."}
