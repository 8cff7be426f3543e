models:
  - name: cohort_flow
    description: "One row per criterion of `cohort`, after a first row for all stays. The last row is the cohort."
    config: {meta: {published: true}}
    columns:
      - {name: step, data_type: integer, description: "0 for all stays, then the criterion's place.", data_tests: [unique]}
      - {name: name, data_type: varchar, description: The criterion's name.}
      - {name: n_stays, data_type: bigint, description: Stays that met it and every criterion before it.}
      - {name: n_patients, data_type: bigint, description: Their patients.}
      - {name: n_excluded, data_type: bigint, description: Stays that it excluded.}
      - {name: n_patients_with_exclusion, data_type: bigint, description: "The patients of those stays, who may have other stays that remain."}
      - {name: n_without_value, data_type: bigint, description: "Of the excluded stays, those that lack the variable or time zero that it needs."}
