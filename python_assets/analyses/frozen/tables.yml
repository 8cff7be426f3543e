sources:
  - name: frozen
    schema: "{{ target.schema }}"
    tables:
      - name: frozen_model
        description: One row, for the model file that scored this release. Empty when fitting.
        config: {meta: {published: true}}
        columns:
          - {name: model_id, data_type: varchar, description: The model_id of the release that it was frozen from.}
          - {name: study, data_type: varchar, description: The study that fitted it.}
          - {name: release_id, data_type: varchar, description: The release that it was frozen from.}
          - {name: sepsimart_version, data_type: varchar, description: The version that fitted it.}
          - {name: outcome_name, data_type: varchar, description: "The event that it predicts, in words."}
          - {name: horizon_days, data_type: double, description: That outcome's horizon; NULL where there is none.}
          - {name: n_stays, data_type: bigint, description: Stays that it was fitted on.}
          - {name: n_events, data_type: bigint, description: Events among them.}
          - {name: training_record, data_type: varchar, description: "Where the record of its training stays was found: private_file or study_folder. NULL where there is none, as at another hospital."}
      - name: recognised_stays
        description: >
          One row per stay that was in the release which fitted the frozen model, or is of a patient that it was fitted
          on. Every other stay is new, and external. Empty when fitting.
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: role, data_type: varchar, description: "training, holdout, pending (its outcome was not known then), unused (it was not fitted on for another reason), readmission (a new stay of a training patient), or possibly_training (the fit's own record is lost)."}
          - {name: in_sample, data_type: boolean, description: Whether the model was fitted on it.}
          - {name: is_external, data_type: boolean, description: "Whether the model is evaluated on it: true for holdout and pending."}
          - {name: holdout_weight, data_type: double, description: "A holdout stay's weight in the release that fitted the model, which it keeps."}
      - name: frozen_inputs
        description: One row per marker and covariate that the frozen model reads, and per scorer of your own that it does not run. Empty when fitting.
        config: {meta: {published: true}}
        columns:
          - {name: name, data_type: varchar, description: "The marker, covariate or scorer."}
          - {name: role, data_type: varchar, description: "marker, covariate or scorer."}
          - {name: is_mapped, data_type: boolean, description: Whether the study says where to find it.}
          - {name: n_observed, data_type: bigint, description: Stays that have a value which the model can use.}
          - {name: note, data_type: varchar, description: "What this cohort lacks, or has in another form; NULL where nothing."}
      - name: recalibration
        description: >
          One row per index, learner or comparator and method: a proposal for this cohort, which changes no published
          probability. Empty when fitting.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: method, data_type: varchar, description: "intercept moves every log-odds alike; intercept_and_slope also stretches them."}
          - {name: intercept, data_type: double, description: "The proposed probability is logistic(intercept + slope × risk_score). For a comparator that is evaluated as given, the log-odds of its probability take the place of risk_score."}
          - {name: slope, data_type: double, description: See intercept.}
          - {name: is_recommended, data_type: boolean, description: "True for the simplest method that this cohort calls for; false for both where the model's own probabilities are shown to hold; NULL where the ranking fails or the stays cannot tell."}
          - {name: event_rate, data_type: double, description: The observed rate among the scored external stays with a known outcome.}
          - {name: mean_probability, data_type: double, description: The frozen model's mean probability for them.}
          - {name: brier_before, data_type: double, description: Their Brier score with the frozen probabilities.}
          - {name: brier_after, data_type: double, description: "With the proposed ones; optimistic, since the proposal was fitted on these stays."}
          - {name: n_stays, data_type: bigint, description: Scored stays with a known outcome.}
          - {name: n_events, data_type: bigint, description: Events among them.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
