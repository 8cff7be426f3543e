models:
  - name: stg_project__study_criteria
    description: "Empty: a project defines its cohort in its own model of the stays."
