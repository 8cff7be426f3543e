models:
  - name: stg_files__interventions
    description: "No rows, since cohort files hold no episodes."
