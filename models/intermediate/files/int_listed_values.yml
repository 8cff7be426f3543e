models:
  - name: int_listed_values
    description: One row per list of values in stays.keep and validation.holdout.
    config: {meta: {read_by_python: true}}
    columns:
      - {name: field, data_type: varchar, description: The study file's key.}
      - {name: n_absent, data_type: bigint, description: Its values that no row of the stays has.}
