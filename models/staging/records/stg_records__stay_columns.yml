models:
  - name: stg_records__stay_columns
    description: "One row per stay, with what its own row says of it."
