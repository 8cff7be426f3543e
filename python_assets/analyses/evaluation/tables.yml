sources:
  - name: evaluation
    schema: "{{ target.schema }}"
    tables:
      - name: metrics
        description: >
          One row per scorer, validation and metric, out of sample. Estimates are means over the repetitions; counts
          and tests use the first.
        config: {meta: {published: true}}
        columns:
          - &scorer {name: scorer, data_type: varchar, description: See scorers.}
          - &validation {name: validation, data_type: varchar, description: "cv, loo, holdout or external."}
          - &metric
            name: metric
            data_type: varchar
            description: >
              auroc, auprc, accuracy, sensitivity, specificity, ppv, npv, f1, alerts_per_100, brier, calibration_slope,
              calibration_intercept, calibration_in_the_large, hosmer_lemeshow_chi_square, hosmer_lemeshow_df or
              hosmer_lemeshow_p.
          - &estimate {name: estimate, data_type: double, description: Its value; NULL where it cannot be estimated.}
          - &ci_low {name: ci_low, data_type: double, description: Lower end of the 95% interval.}
          - &ci_high {name: ci_high, data_type: double, description: Upper end of the 95% interval.}
          - &ci_method
            name: ci_method
            data_type: varchar
            description: "bootstrap, delong, delta, wilson, wald, or wald_sandwich under censoring; with _clustered where repeated patients change the formula."
          - &n_stays {name: n_stays, data_type: bigint, description: Scored stays with a known outcome.}
          - &n_events {name: n_events, data_type: bigint, description: Those with the event.}
          - &note {name: note, data_type: varchar, description: "Why a value is NULL, or what qualifies it."}
      - name: chance_tests
        description: One row per index or learner and validation, with the test of whether it ranks better than chance.
        config: {meta: {published: true}}
        columns:
          - *scorer
          - *validation
          - {name: method, data_type: varchar, description: "delong; or under 50 events or non-events, permutation_with_refit out of fold, and else permutation."}
          - {name: n_permutations, data_type: integer, description: How often the outcomes were shuffled before the answer was settled.}
          - {name: p_value, data_type: double, description: "One-sided, and corrected for the validation's other scorers."}
          - {name: beats_chance, data_type: boolean, description: Whether p_value is at most 0.025.}
      - name: rankings
        description: One row per ranked scorer and validation; see leaderboard.
        columns:
          - *scorer
          - *validation
          - {name: auroc_rank, data_type: integer, description: 1 for the highest common_auroc.}
          - {name: common_auroc, data_type: double, description: The AUROC on the stays that every ranked scorer scored.}
          - {name: n_common_stays, data_type: bigint, description: Those stays.}
      - name: comparisons
        description: One row per pair of scorers and validation, with DeLong's paired test on the stays that both scored.
        config: {meta: {published: true}}
        columns:
          - &scorer_a {name: scorer_a, data_type: varchar, description: "The index, learner or baseline that is evaluated; against a variant, the original."}
          - &scorer_b {name: scorer_b, data_type: varchar, description: What it is compared with.}
          - *validation
          - &family
            name: family
            data_type: varchar
            description: >
              The tests that are corrected together: between_models, against_comparators, against_markers,
              against_baselines, between_baselines or sensitivity.
          - &auroc_a {name: auroc_a, data_type: double, description: "The AUROC of scorer_a on these stays, in the first repetition."}
          - &auroc_b {name: auroc_b, data_type: double, description: The same for scorer_b.}
          - &difference {name: auroc_difference, data_type: double, description: auroc_a − auroc_b; positive where scorer_a ranks better.}
          - *ci_low
          - *ci_high
          - &z {name: z, data_type: double, description: The difference over its standard error.}
          - &p_value {name: p_value, data_type: double, description: "Two-sided, and not corrected."}
          - {name: p_holm, data_type: double, description: After Holm's correction within the family and validation.}
          - &n_shared {name: n_stays, data_type: bigint, description: Stays with a known outcome that both scored.}
          - *n_events
          - *note
      - name: confusion_matrices
        description: One row per scorer and validation, with its alerts against the outcomes in the first repetition.
        config: {meta: {published: true}}
        columns:
          - *scorer
          - *validation
          - &n_true {name: n_true_positive, data_type: bigint, description: Stays with an alert and the event.}
          - &n_false {name: n_false_positive, data_type: bigint, description: Stays with an alert and no event.}
          - {name: n_false_negative, data_type: bigint, description: Stays with the event and no alert.}
          - {name: n_true_negative, data_type: bigint, description: Stays with neither.}
      - name: curve_points
        description: >
          One row per scorer, validation and point of the ROC and precision-recall curves, at most 201 of them. The
          step between two points can be one patient.
        config: {meta: {published: true}}
        columns:
          - *scorer
          - *validation
          - {name: point, data_type: integer, description: "The order along the curve, from 0, where no stay has an alert."}
          - {name: risk_score, data_type: double, description: "Scores from this one up count as alerts. It is one patient's value; NULL at point 0."}
          - *n_true
          - *n_false
          - {name: sensitivity, data_type: double, description: "The share of events with an alert, also called recall."}
          - {name: false_positive_rate, data_type: double, description: 1 − specificity.}
          - {name: ppv, data_type: double, description: "The share of alerts with the event, also called precision; NULL at point 0."}
      - name: calibration_bins
        description: One row per scorer, validation and tenth of the probabilities. Equal probabilities share a bin.
        config: {meta: {published: true}}
        columns:
          - *scorer
          - *validation
          - &bin {name: bin, data_type: integer, description: "From 1, the lowest probabilities."}
          - &n_in_bin {name: n_stays, data_type: bigint, description: Stays in the bin.}
          - *n_events
          - &mean_probability {name: mean_probability, data_type: double, description: The rate that was predicted.}
          - &event_rate {name: event_rate, data_type: double, description: The rate that was observed; the interval is its Wilson interval.}
          - *ci_low
          - *ci_high
      - name: decision_curves
        description: >
          One row per scorer, validation and threshold from 0.01 to 0.99. The step between two thresholds can be one
          patient.
        config: {meta: {published: true}}
        columns:
          - *scorer
          - *validation
          - &threshold {name: threshold, data_type: double, description: A probability from this one up counts as an alert.}
          - *n_true
          - *n_false
          - &net_benefit {name: net_benefit, data_type: double, description: "True alerts per stay, less false ones weighted by the threshold's odds."}
          - &treat_all {name: net_benefit_treat_all, data_type: double, description: The same with an alert for every stay that it scored.}
          - &treat_none {name: net_benefit_treat_none, data_type: double, description: "The same with no alert, which is 0."}
          - &in_focus {name: in_focus_range, data_type: boolean, description: Whether the threshold is from 0.20 to 0.40.}
      - name: subgroup_metrics
        description: The rows of metrics within each subgroup. Thresholds and probabilities are the whole cohort's.
        config: {meta: {published: true}}
        columns:
          - &covariate {name: covariate, data_type: varchar, description: A covariate that the study lists under subgroups.}
          - &level {name: level, data_type: varchar, description: "Its category, value or third; NULL for the stays that lack it."}
          - &level_order {name: level_order, data_type: integer, description: "The level's place among the covariate's, from 1."}
          - *scorer
          - *validation
          - *metric
          - *estimate
          - *ci_low
          - *ci_high
          - *ci_method
          - *n_stays
          - *n_events
          - *note
      - name: subgroup_comparisons
        description: The rows of comparisons within each subgroup.
        config: {meta: {published: true}}
        columns:
          - *covariate
          - *level
          - *level_order
          - *scorer_a
          - *scorer_b
          - *validation
          - *family
          - *auroc_a
          - *auroc_b
          - *difference
          - *ci_low
          - *ci_high
          - *z
          - *p_value
          - {name: p_holm, data_type: double, description: "After Holm's correction within the family and validation, over all of the covariate's levels."}
          - *n_shared
          - *n_events
          - *note
      - name: subgroup_calibration_bins
        description: The rows of calibration_bins within each subgroup.
        config: {meta: {published: true}}
        columns:
          - *covariate
          - *level
          - *level_order
          - *scorer
          - *validation
          - *bin
          - *n_in_bin
          - *n_events
          - *mean_probability
          - *event_rate
          - *ci_low
          - *ci_high
      - name: subgroup_decision_curves
        description: The rows of decision_curves within each subgroup. A step can be one patient.
        config: {meta: {published: true}}
        columns:
          - *covariate
          - *level
          - *level_order
          - *scorer
          - *validation
          - *threshold
          - *n_true
          - *n_false
          - *net_benefit
          - *treat_all
          - *treat_none
          - *in_focus
      - name: sample_sizes
        description: One row per fitted scorer other than a variant, with its training stays against Riley's minimum sample size.
        config: {meta: {published: true}}
        columns:
          - *scorer
          - {name: n_parameters, data_type: double, description: "Parameters learned from the outcome; for a learner, every term that the LASSO was offered."}
          - {name: n_stays, data_type: bigint, description: The stays in its final fit.}
          - *n_events
          - {name: events_per_parameter, data_type: double, description: n_events over n_parameters.}
          - {name: assumed_cox_snell_r2, data_type: double, description: 15% of the highest R² that this event rate allows.}
          - {name: required_for_shrinkage, data_type: bigint, description: The fewest stays for an expected shrinkage of at most 10%.}
          - {name: required_for_optimism, data_type: bigint, description: The fewest for an optimism in Nagelkerke's R² of at most 0.05.}
          - {name: required_for_event_rate, data_type: bigint, description: The fewest to estimate the event rate within 0.05.}
          - {name: required_stays, data_type: bigint, description: The largest of the three.}
          - {name: is_sufficient, data_type: boolean, description: Whether n_stays reaches required_stays.}
          - *note
      - name: baseline_table
        description: >
          One row per grouping, variable, group of stays and category level, over the stays with a known outcome. In a
          small group a quartile or a mean can be one patient's value.
        config: {meta: {published: true}}
        columns:
          - &grouped_by {name: grouped_by, data_type: varchar, description: "outcome, or split where there is a holdout."}
          - &role {name: role, data_type: varchar, description: "covariate, marker, comparator or outcome."}
          - &variable {name: variable, data_type: varchar, description: The variable.}
          - {name: unit, data_type: varchar, description: A marker's canonical unit.}
          - {name: level, data_type: varchar, description: A category's level; NULL for a number.}
          - {name: stay_group, data_type: varchar, description: "all; event or no_event; holdout or training."}
          - {name: summary, data_type: varchar, description: "What to show: mean_sd where Shapiro-Wilk finds both groups normal, else median_iqr; count for a category."}
          - {name: n_observed, data_type: bigint, description: The group's stays that have the variable.}
          - {name: n_missing, data_type: bigint, description: Those that lack it.}
          - {name: n_level, data_type: bigint, description: Those at this level.}
          - {name: share, data_type: double, description: n_level over n_observed.}
          - {name: mean, data_type: double, description: The mean; NULL for a category or without values.}
          - {name: sd, data_type: double, description: The standard deviation; NULL below two values.}
          - {name: median, data_type: double, description: The median.}
          - {name: q1, data_type: double, description: The lower quartile.}
          - {name: q3, data_type: double, description: The upper quartile.}
      - name: baseline_tests
        description: One row per grouping and variable of baseline_table, comparing its two groups.
        config: {meta: {published: true}}
        columns:
          - *grouped_by
          - *role
          - *variable
          - {name: test, data_type: varchar, description: "welch_t, mann_whitney, chi_square or fisher_exact."}
          - *p_value
          - {name: standardised_difference, data_type: double, description: "Event less no_event, or holdout less training, in pooled standard deviations; without a sign for a category."}
          - *note
