sources:
  - name: baselines
    schema: "{{ target.schema }}"
    tables:
      - name: baseline_models
        description: >
          One row per baseline classifier, signature and ablation set, with its AUROC fold by fold, as the index paper
          reports it. The pooled AUROC and its interval are in metrics.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: "baseline:NAME; see scorers."}
          - {name: name, data_type: varchar, description: "The classifier's name, or the set's name in the study file."}
          - {name: role, data_type: varchar, description: "classifier (the whole panel), signature or ablation."}
          - {name: method, data_type: varchar, description: "logistic, random_forest or xgboost."}
          - {name: fold_auroc_mean, data_type: double, description: The mean of its AUROCs in baseline_folds.}
          - {name: fold_auroc_sd, data_type: double, description: Their sample standard deviation; no standard error.}
          - {name: folds, data_type: integer, description: "The folds behind the mean, over all repetitions."}
          - {name: loo_auroc, data_type: double, description: "For a signature, its AUROC with one patient left out at a time."}
          - {name: n_stays, data_type: bigint, description: Training stays of the index set.}
          - {name: n_events, data_type: bigint, description: Events among them.}
          - {name: n_fitted, data_type: bigint, description: "The stays in the final fit: a seeded sample above 20,000."}
          - {name: note, data_type: varchar, description: "Why a value is NULL, or what was left out."}
      - name: baseline_inputs
        description: One row per baseline and input.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See baseline_models.}
          - {name: variable, data_type: varchar, description: A marker or covariate.}
          - {name: n_missing, data_type: bigint, description: Training stays that lack it. A number is filled with the training median.}
      - name: baseline_folds
        description: One row per baseline, repetition and fold.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See baseline_models.}
          - {name: repetition, data_type: integer, description: "The repetition of the cross-validation, from 1."}
          - {name: fold, data_type: integer, description: The fold that was held out.}
          - {name: auroc, data_type: double, description: "The AUROC in that fold; NULL where it lacks events or non-events, or no model could be fitted."}
          - {name: n_stays, data_type: bigint, description: The fold's stays.}
          - {name: n_events, data_type: bigint, description: Events among them.}
      - name: baseline_importance
        description: One row per marker, with its SHAP importance in the final fit of baseline:random_forest.
        config: {meta: {published: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker.}
          - {name: mean_abs_shap, data_type: double, description: "How far it moves the forest's class-balanced vote (0 to 1), on average."}
          - {name: importance_rank, data_type: integer, description: 1 for the most important; equals share a rank.}
          - {name: n_stays, data_type: bigint, description: "The training stays explained: a seeded sample above 1,000."}
      - name: marker_pairs
        description: One row per named pair of markers, on the training stays of the index set that have both.
        config: {meta: {published: true}}
        columns:
          - {name: marker_a, data_type: varchar, description: The first marker.}
          - {name: marker_b, data_type: varchar, description: The second marker.}
          - {name: spearman_rho, data_type: double, description: Rank correlation of their values.}
          - {name: p_value, data_type: double, description: "Two-sided test of no correlation, on one stay of each patient."}
          - {name: auroc_a, data_type: double, description: "The first marker alone, in its declared direction."}
          - {name: auroc_b, data_type: double, description: "The second marker alone, in its declared direction."}
          - {name: auroc_together, data_type: double, description: "Logistic regression on both, out of fold, averaged over repetitions."}
          - {name: n_stays, data_type: bigint, description: Stays that have both.}
          - {name: n_events, data_type: bigint, description: Events among them.}
          - {name: note, data_type: varchar, description: "Why a value is NULL, or that the regression used a sample."}
      - name: cut_point_bands
        description: One row per marker and band between its named cut points, on the stays of the index set that have it.
        config: {meta: {published: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker.}
          - {name: band, data_type: integer, description: "The band's number, from 1 for the lowest values."}
          - {name: label, data_type: varchar, description: Its range for people.}
          - {name: value_above, data_type: double, description: "The band starts above this value, in the canonical unit; NULL for the first."}
          - {name: value_up_to, data_type: double, description: It ends with this value; NULL for the last.}
          - {name: n_stays, data_type: bigint, description: Stays in the band.}
          - {name: n_events, data_type: bigint, description: Events among them.}
          - {name: event_rate, data_type: double, description: Events per stay.}
          - {name: ci_low, data_type: double, description: Lower end of the rate's 95% Wilson interval.}
          - {name: ci_high, data_type: double, description: Its upper end.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: cut_point_aurocs
        description: One row per marker and named cut point, on the stays of the index set that have the marker.
        config: {meta: {published: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker.}
          - {name: cut_point, data_type: double, description: "The cut point, in the canonical unit."}
          - {name: bad_side, data_type: varchar, description: "at_or_below or above, from the marker's declared direction."}
          - {name: auroc, data_type: double, description: The AUROC of being on the bad side.}
          - {name: ci_low, data_type: double, description: Lower end of its 95% DeLong interval.}
          - {name: ci_high, data_type: double, description: Its upper end.}
          - {name: marker_auroc, data_type: double, description: The uncut marker's AUROC on the same stays.}
          - {name: p_value, data_type: double, description: "Paired DeLong test of the cut against the uncut marker, not corrected for other cuts."}
          - {name: n_stays, data_type: bigint, description: Stays that have the marker.}
          - {name: n_events, data_type: bigint, description: Events among them.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
