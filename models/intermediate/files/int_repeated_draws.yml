models:
  - name: int_repeated_draws
    description: "One row per variable that has draws with different results under one code."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: field, data_type: varchar, description: "The variable."}
      - {name: n_draws, data_type: bigint, description: "Such draws of the cohort, in the windows."}
      - {name: first_row_number, data_type: bigint, description: "The first row of any of them."}
