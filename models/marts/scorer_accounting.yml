models:
  - name: scorer_accounting
    description: "One row per scorer, validation and repetition."
    config: {meta: {published: true}}
    columns:
      - {name: scorer, data_type: varchar, description: See scorers.}
      - {name: validation, data_type: varchar, description: "cv, loo, holdout or external."}
      - {name: repetition, data_type: integer, description: "The repetition, from 1."}
      - {name: analysis_set, data_type: varchar, description: The set.}
      - {name: n_stays, data_type: bigint, description: The set's stays on this side of the split.}
      - {name: n_scored, data_type: bigint, description: Those with a prediction.}
      - {name: n_unscored, data_type: bigint, description: Those that the scorer could not score.}
