models:
  - name: stay_scores
    description: >
      One row per stay, with its outcome and its main scores side by side, from the final or frozen fit. A scorer that
      did not run, or did not score the stay, is NULL. Use predictions to evaluate a scorer. After these columns comes
      one for each covariate, under its name with `_` for spaces and signs, or covariate_NAME where that name is taken.
    config: {meta: {published: true, added_columns: "A covariate of the study, as in covariate_values."}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: patient_id, data_type: varchar, description: The person; the stay itself where none is mapped.}
      - {name: time_zero, data_type: timestamp, description: "When the stay began, as written in the file."}
      - {name: outcome, data_type: integer, description: "1 for an event by the horizon, 0 for none, NULL where that is not known."}
      - {name: outcome_status, data_type: varchar, description: See stays.}
      - {name: follow_up_days, data_type: double, description: "Days to the event or to last contact, also beyond the horizon."}
      - {name: side, data_type: varchar, description: "training or holdout; NULL for a stay that is neither."}
      - {name: bei, data_type: double, description: "The Biological Energy Index, from 0 (failed) to 1 (intact)."}
      - {name: coverage, data_type: double, description: The share of the panel that was observed.}
      - {name: energy_tier, data_type: varchar, description: "very_low, at_risk or sufficient."}
      - {name: tipping_marker, data_type: varchar, description: The marker that lowers the index most; NULL for none.}
      - {name: unscored_reason, data_type: varchar, description: Why there is no index; see index_scores.}
      - {name: bei_probability, data_type: double, description: The probability of the event by the index.}
      - {name: bei_shaped_probability, data_type: double, description: The probability of the event by the shaped index.}
      - {name: logistic_probability, data_type: double, description: The probability of the event by logistic regression.}
      - {name: ebm_probability, data_type: double, description: The probability of the event by the Explainable Boosting Machine.}
      - {name: xgboost_probability, data_type: double, description: The probability of the event by XGBoost.}
      - {name: lightgbm_probability, data_type: double, description: The probability of the event by LightGBM.}
      - {name: biomarker_only_probability, data_type: double, description: The probability of the event by the biomarker-only model.}
      - {name: course_probability, data_type: double, description: "The probability of the event by the course score, at the stay's last hour."}
      - {name: weight, data_type: double, description: "See stays.", config: {meta: {if_absent: "case when outcome is not null then 1 end"}}}
