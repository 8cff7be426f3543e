models:
  - name: stg_meds__cultures
    description: "No rows: MEDS has no microbiology."
