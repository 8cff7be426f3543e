models:
  - name: int_matched_stays
    description: One row per stay.
    config: {meta: {read_by_python: true}}
    columns:
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: has_readings, data_type: boolean, description: Whether any reading of it lies in the window.}
