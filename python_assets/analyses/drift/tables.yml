sources:
  - name: drift
    schema: "{{ target.schema }}"
    tables:
      - name: training_distributions
        description: >
          One row per marker, covariate or score of the cohort that the model was fitted on. With training_bins it is what drift
          is measured against. A frozen run repeats the model's rows, whose counts are rounded to 5, and NULL
          for 1 to 9 patients.
        config: {meta: {published: true}}
        columns:
          - {name: kind, data_type: varchar, description: "marker, covariate or score."}
          - {name: name, data_type: varchar, description: "The marker, covariate or scorer."}
          - {name: n_observed, data_type: bigint, description: Stays that have it.}
          - {name: n_missing, data_type: bigint, description: Stays that lack it.}
          - {name: n_patients, data_type: bigint, description: Patients behind both counts together.}
          - {name: median, data_type: double, description: "The mean of its ten middle patients, to three digits; NULL under 10 patients, and for a category."}
      - name: training_bins
        description: >
          One row per marker, covariate or score and bin of the training cohort. There are at most 10 bins, of about equal size,
          and each holds at least 10 patients.
        config: {meta: {published: true}}
        columns:
          - {name: kind, data_type: varchar, description: "marker, covariate or score."}
          - {name: name, data_type: varchar, description: "The marker, covariate or scorer."}
          - {name: bin, data_type: integer, description: "The bin, from 1 at the lowest values."}
          - {name: value_up_to, data_type: double, description: "Where the bin ends, a round number; NULL for the last, and for a category."}
          - &level {name: level, data_type: varchar, description: "A category's level; NULL for its last bin, which takes all other levels."}
          - {name: n_stays, data_type: bigint, description: Training stays in the bin.}
      - name: drift
        description: >
          One row per scope, statistic and marker, covariate or score, against the frozen model's training cohort. In a
          study that fits, the scope is latest, and "training" means the earlier stays.
        config: {meta: {published: true}}
        columns:
          - &scope {name: scope, data_type: varchar, description: "all, for every stay that is new to the frozen model; or latest, for the latest stays alone.", config: {meta: {if_absent: "'all'"}}}
          - {name: kind, data_type: varchar, description: "marker, covariate or score."}
          - {name: name, data_type: varchar, description: "The marker, covariate or scorer."}
          - {name: statistic, data_type: varchar, description: "psi, the population stability index; or missing_rate_change, this cohort's rate less training's."}
          - {name: value, data_type: double, description: The statistic.}
          - {name: drifted, data_type: boolean, description: "Whether it is both large (0.1 or more, or half the coverage gone) and beyond chance (p_holm under 0.01); NULL where it cannot be evaluated."}
          - {name: p_value, data_type: double, description: How often two samples of these sizes from one population differ this much.}
          - {name: p_holm, data_type: double, description: "The same, with Holm's correction over the whole table."}
          - {name: training_level, data_type: double, description: "Training's median for psi, and its missing rate for missing_rate_change."}
          - {name: current_level, data_type: double, description: "The same in this cohort; a median is NULL under 10 patients."}
          - {name: n_training, data_type: bigint, description: Training stays behind the statistic.}
          - {name: n_stays, data_type: bigint, description: This cohort's stays behind it.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: drift_bins
        description: "One row per scope, training bin and marker, covariate or score, with both sides of drift."
        config: {meta: {published: true}}
        columns:
          - *scope
          - {name: kind, data_type: varchar, description: "marker, covariate or score."}
          - {name: name, data_type: varchar, description: "The marker, covariate or scorer."}
          - {name: bin, data_type: integer, description: "The bin, from 1 at the lowest values."}
          - {name: value_above, data_type: double, description: The bin starts above this; NULL for the first.}
          - {name: value_up_to, data_type: double, description: Where it ends; NULL for the last.}
          - *level
          - {name: n_training, data_type: bigint, description: Training stays in the bin.}
          - {name: n_stays, data_type: bigint, description: This cohort's stays in it.}
          - {name: training_share, data_type: double, description: Its share of the training stays that have a value.}
          - {name: share, data_type: double, description: Its share of this cohort's; NULL where none has a value.}
      - name: stay_arrivals
        description: >
          One row per stay that came after the study's first release. Empty where stays.time_zero says which stays are
          the latest.
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: release_id, data_type: varchar, description: The release that first had it.}
      - name: period_metrics
        description: >
          One row per index, learner or comparator, validation, calendar period and metric. Empty without
          stays.time_zero. Only periods with an evaluated stay are listed.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: validation, data_type: varchar, description: "cv (its first repetition), holdout or external."}
          - {name: period, data_type: varchar, description: "month where the typical month has 20 events and 20 non-events, else quarter."}
          - {name: period_start, data_type: date, description: The period's first day. A stay belongs to the period of its time zero.}
          - {name: metric, data_type: varchar, description: "auroc, calibration_slope, calibration_in_the_large, event_rate or mean_probability."}
          - {name: estimate, data_type: double, description: The metric.}
          - {name: ci_low, data_type: double, description: Lower end of the 95% interval.}
          - {name: ci_high, data_type: double, description: Upper end of the 95% interval.}
          - {name: ci_method, data_type: varchar, description: How the interval was made.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
          - {name: n_stays, data_type: bigint, description: The period's scored stays with a known outcome.}
          - {name: n_events, data_type: bigint, description: Events among them.}
