models:
  - name: stg_files__observations
    description: "The usable values of markers, covariates and comparators, in the columns of core_observations."
