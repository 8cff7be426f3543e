models:
  - name: model_tuning
    description: >
      One row per fitted model, with the chosen point of its grid: the admission paper's Table 2. The same folds made
      the choice, so these figures are optimistic; evaluate a model by holdout_performance.
    config: {meta: {published: true, analysis: models}}
    columns:
      - {name: scorer, data_type: varchar, description: See scorers.}
      - {name: label, data_type: varchar, description: Its name for people.}
      - {name: kind, data_type: varchar, description: "learner, comparator, or twin for a sensitivity analysis."}
      - {name: n_stays, data_type: bigint, description: Training stays that it was tuned and fitted on.}
      - {name: n_events, data_type: bigint, description: Those with the event.}
      - {name: grid_points, data_type: bigint, description: How many points were tried.}
      - {name: settings, data_type: varchar, description: "The chosen hyperparameters, as JSON."}
      - {name: mean_log_loss, data_type: double, description: Mean over the folds of the held-out log loss.}
      - {name: sd_log_loss, data_type: double, description: Its standard deviation over the folds.}
      - {name: mean_auroc, data_type: double, description: "Mean held-out AUROC, over the folds that have both outcomes."}
      - {name: sd_auroc, data_type: double, description: Its standard deviation over those folds.}
