models:
  - name: int_matched_stays
    description: "One row per stay that has a reading in the window, in the cohort or not."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_number, data_type: integer, description: See int_source_stays.}
