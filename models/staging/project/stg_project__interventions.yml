models:
  - name: stg_project__interventions
    description: "The model that the variable sepsimart_interventions names, in the columns of core_interventions."
