models:
  - name: input_quality
    description: "One row per variable read, with its coverage and spread."
    config: {meta: {published: true}}
    columns:
      - {name: field, data_type: varchar, description: "The variable, or the study file's key."}
      - {name: role, data_type: varchar, description: "marker, covariate, comparator, or the part of the outcome that it gives."}
      - {name: unit, data_type: varchar, description: A marker's canonical unit.}
      - {name: n_values, data_type: bigint, description: "Filled cells of the cohort's stays, inside the window."}
      - {name: n_set_aside, data_type: bigint, description: Those that were set aside.}
      - {name: n_unusable, data_type: bigint, description: Those among them that count against the input gate.}
      - {name: n_stays, data_type: bigint, description: Stays with a value.}
      - {name: coverage, data_type: double, description: Their share of all stays.}
      - {name: lower_quartile, data_type: double, description: The 25th percentile of the stays' values.}
      - {name: median, data_type: double, description: Their median.}
      - {name: upper_quartile, data_type: double, description: Their 75th percentile.}
