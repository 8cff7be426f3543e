sources:
  - name: models
    schema: "{{ target.schema }}"
    tables:
      - name: model_parameters
        description: One row per fitted model. With model_imputers, it is all that scoring needs.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: label, data_type: varchar, description: Its name for people.}
          - {name: kind, data_type: varchar, description: "learner, comparator, or twin for a sensitivity analysis."}
          - {name: twin_of, data_type: varchar, description: The scorer that a variant varies.}
          - {name: learner, data_type: varchar, description: "logistic, ebm, xgboost or lightgbm."}
          - {name: imputation, data_type: integer, description: The row of model_imputers that completes its inputs.}
          - {name: n_stays, data_type: bigint, description: Training stays that it was fitted on.}
          - {name: n_events, data_type: bigint, description: Events among them.}
          - {name: threshold, data_type: double, description: "Youden's threshold, in log-odds, on out-of-fold training scores."}
          - {name: predictors, data_type: varchar, description: "Its predictors, as a JSON list."}
          - {name: parameters, data_type: varchar, description: "JSON: coefficients, bins and scores, or trees in the booster's own format. Splits lie between rounded quantiles of at least 10 patients."}
      - name: model_imputers
        description: One row per imputation that a model uses.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: imputation, data_type: integer, description: "The imputation, from 1."}
          - {name: parameters, data_type: varchar, description: "JSON: each predictor's coding, regression and donors. Donors are synthetic, made of rounded quantiles of at least 10 patients."}
      - name: model_predictors
        description: One row per marker and covariate, with whether the learners use it.
        config: {meta: {published: true}}
        columns:
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: source, data_type: varchar, description: marker or covariate.}
          - {name: is_category, data_type: boolean, description: Whether its values are levels.}
          - {name: n_observed, data_type: bigint, description: Training stays that have it.}
          - {name: n_missing, data_type: bigint, description: Training stays that lack it.}
          - {name: is_candidate, data_type: boolean, description: Whether it varies enough in training to be imputed and offered to the LASSO.}
          - {name: is_selected, data_type: boolean, description: Whether the learners use it.}
          - {name: note, data_type: varchar, description: "Why it was left out, or how it was changed."}
      - name: model_imputations
        description: One row per imputation of the training stays.
        config: {meta: {published: true}}
        columns:
          - {name: imputation, data_type: integer, description: "The imputation, from 1."}
          - {name: distance, data_type: double, description: Root mean square distance of its standardised logistic coefficients from the pooled ones.}
          - {name: is_representative, data_type: boolean, description: "Whether it is the nearest, which the models go on with."}
      - name: model_imputed_values
        description: One row per candidate predictor, with its observed and imputed training values side by side.
        config: {meta: {published: true}}
        columns:
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: n_observed, data_type: bigint, description: Training stays that have it.}
          - {name: n_imputed, data_type: bigint, description: Training stays for which it was imputed.}
          - {name: observed_mean, data_type: double, description: "Mean of the observed values; for a category, the share of its commonest level."}
          - {name: observed_sd, data_type: double, description: Their standard deviation.}
          - {name: imputed_mean, data_type: double, description: Mean of the imputed values over all imputations; NULL where none was imputed.}
          - {name: imputed_sd, data_type: double, description: Their standard deviation within an imputation; NULL under two.}
          - {name: r_hat, data_type: double, description: "Gelman and Rubin's ratio for the chains' means: near 1 where they mixed, NULL where they are too short or never moved."}
          - {name: note, data_type: varchar, description: How to read the row.}
      - name: model_imputation_chains
        description: One row per imputation, iteration and incomplete predictor, for trace plots.
        config: {meta: {published: true}}
        columns:
          - {name: imputation, data_type: integer, description: "The imputation, from 1."}
          - {name: iteration, data_type: integer, description: "The iteration, from 1."}
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: mean, data_type: double, description: "Mean of its imputed values. Where one stay lacks it, this is one donor's value."}
          - {name: sd, data_type: double, description: Their standard deviation; NULL under two.}
      - name: pooled_coefficients
        description: One row per term of a plain logistic regression on every candidate, pooled by Rubin's rules.
        config: {meta: {published: true}}
        columns:
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: level, data_type: varchar, description: "A category's level, set against its commonest one; NULL for a number."}
          - {name: coefficient, data_type: double, description: "Log odds ratio per canonical unit, or for the level."}
          - {name: std_error, data_type: double, description: Its standard error; a sandwich estimate by patient where patients repeat or stays are weighted.}
          - {name: df, data_type: double, description: Barnard and Rubin's degrees of freedom.}
          - {name: ci_low, data_type: double, description: Lower end of the 95% interval.}
          - {name: ci_high, data_type: double, description: Upper end of the 95% interval.}
          - {name: p_value, data_type: double, description: "Two-sided, against 0."}
          - {name: missing_information, data_type: double, description: The fraction of information lost to missing values.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: lasso_path
        description: One row per penalty of the LASSO, on the representative imputation.
        config: {meta: {published: true}}
        columns:
          - {name: step, data_type: integer, description: "The step along the path, from the largest penalty."}
          - {name: penalty, data_type: double, description: "Lambda, on glmnet's scale."}
          - {name: predictors_kept, data_type: integer, description: Predictors with a coefficient other than 0.}
          - {name: mean_log_loss, data_type: double, description: Mean over the folds of the held-out log loss.}
          - {name: sd_log_loss, data_type: double, description: Its standard deviation over the folds.}
          - {name: mean_auroc, data_type: double, description: "Mean held-out AUROC, over the folds that have both outcomes."}
          - {name: sd_auroc, data_type: double, description: Its standard deviation over those folds.}
          - {name: is_chosen, data_type: boolean, description: Whether it has the least mean log loss.}
      - name: lasso_coefficients
        description: One row per penalty of the LASSO and term.
        config: {meta: {published: true}}
        columns:
          - {name: step, data_type: integer, description: "The step along the path, from the largest penalty."}
          - {name: penalty, data_type: double, description: "Lambda, on glmnet's scale."}
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: level, data_type: varchar, description: "A category's level, set against its commonest one; NULL for a number."}
          - {name: coefficient, data_type: double, description: Log odds ratio per standard deviation.}
      - name: model_grid
        description: >
          One row per model and point of its grid. The folds also chose the predictors and the point, so these figures
          are optimistic; evaluate a model by metrics.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: grid_point, data_type: integer, description: "The point's number, from 1."}
          - {name: settings, data_type: varchar, description: "Its hyperparameters, as JSON."}
          - {name: mean_log_loss, data_type: double, description: Mean over the folds of the held-out log loss.}
          - {name: sd_log_loss, data_type: double, description: Its standard deviation over the folds.}
          - {name: mean_auroc, data_type: double, description: "Mean held-out AUROC, over the folds that have both outcomes."}
          - {name: sd_auroc, data_type: double, description: Its standard deviation over those folds.}
          - {name: is_chosen, data_type: boolean, description: Whether the final model uses it.}
      - name: model_coefficients
        description: >
          One row per logistic model and term, as the model uses it. The learner's are shrunk, and a marker that
          separates the outcomes gets an arbitrarily large one; pooled_coefficients is for inference.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: level, data_type: varchar, description: "A category's level, set against its commonest one; NULL for a number."}
          - {name: coefficient, data_type: double, description: "Log odds ratio per canonical unit, or for the level."}
      - name: variance_inflation
        description: One row per biomarker-only model and marker, on the training stays.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: vif, data_type: double, description: Its variance inflation factor; 1 where it is unrelated to the others.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: ebm_effects
        description: One row per predictor and bin of the Explainable Boosting Machine. Its curves are steps.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: bin, data_type: integer, description: "The bin, from 1."}
          - {name: level, data_type: varchar, description: A category's level; NULL for a number.}
          - {name: value_from, data_type: double, description: "The bin's lowest value; NULL for the first. Edges lie between rounded quantiles of at least 10 patients."}
          - {name: value_below, data_type: double, description: The bin ends below this; NULL for the last.}
          - {name: contribution, data_type: double, description: "What the bin adds to the log-odds, apart from any interaction."}
          - {name: contribution_sd, data_type: double, description: Its standard deviation over the bags; NULL for a single bag.}
          - {name: n_stays, data_type: bigint, description: Training stays in the bin.}
      - name: model_importance
        description: One row per model and predictor, on the holdout.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: importance, data_type: double, description: "Its mean absolute contribution, in log-odds."}
          - {name: importance_rank, data_type: integer, description: 1 for the model's most important predictor.}
          - {name: n_stays, data_type: bigint, description: Stays behind the mean.}
          - {name: n_imputed, data_type: bigint, description: Those for which it was imputed.}
      - name: model_dependence
        description: >
          One row per model, predictor and level, or band of values, on the holdout. There are at most 20 bands, of
          about equal size.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: predictor, data_type: varchar, description: A marker or covariate.}
          - {name: band, data_type: integer, description: "The band or level, from 1."}
          - {name: level, data_type: varchar, description: A category's level; NULL for a number.}
          - {name: mean_value, data_type: double, description: The band's mean value in its canonical unit; NULL for a category. A band of one stay shows that stay's.}
          - {name: mean_contribution, data_type: double, description: "Its mean contribution, in log-odds."}
          - {name: contribution_p10, data_type: double, description: The 10th percentile of its contributions.}
          - {name: contribution_p90, data_type: double, description: The 90th percentile.}
          - {name: n_stays, data_type: bigint, description: Stays in the band.}
