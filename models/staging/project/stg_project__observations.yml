models:
  - name: stg_project__observations
    description: "The usable observations, in the columns of core_observations."
