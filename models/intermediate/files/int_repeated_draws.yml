models:
  - name: int_repeated_draws
    description: "One row per draw in the windows that has different results under one code, in the cohort or not."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_number, data_type: integer, description: See int_source_stays.}
      - {name: field, data_type: varchar, description: "The variable."}
      - {name: first_row_number, data_type: bigint, description: "The first of its rows."}
