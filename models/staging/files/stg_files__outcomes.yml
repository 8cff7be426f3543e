models:
  - name: stg_files__outcomes
    description: "The study's outcome, in the columns of core_outcomes."
