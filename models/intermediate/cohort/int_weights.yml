models:
  - name: int_weights
    description: >
      One row per stay that is censored or has a known outcome. Censored stays are left out of the binary analyses, so
      each of the others also stands for a share of them.
    columns:
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: weight_group, data_type: varchar, description: See stays.}
      - {name: weight, data_type: double, description: The inverse of the chance of being followed until the outcome was known.}
