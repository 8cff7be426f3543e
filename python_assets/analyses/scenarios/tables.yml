sources:
  - name: scenarios
    schema: "{{ target.schema }}"
    tables:
      - name: scenarios
        description: One row per scenario, and one for the study itself, with what it changes and its counts.
        config: {meta: {published: true}}
        columns:
          - &scenario {name: scenario, data_type: varchar, description: "Its name in the study file, or main for the study itself."}
          - {name: scenario_order, data_type: integer, description: "Its place in the study file, from 1; 0 for main."}
          - {name: changes, data_type: varchar, description: The settings in which it differs from the study.}
          - {name: status, data_type: varchar, description: "estimated, or blocked where it did not pass a gate and has no metrics."}
          - {name: n_stays, data_type: bigint, description: The stays of its cohort.}
          - {name: n_patients, data_type: bigint, description: Their patients.}
          - {name: n_outcome_known, data_type: bigint, description: The stays with a known outcome.}
          - {name: n_events, data_type: bigint, description: Those with the event.}
          - {name: note, data_type: varchar, description: Why it was blocked.}
      - name: scenario_metrics
        description: >
          One row per scenario, scorer, validation and metric: the table metrics of the study that the scenario stands
          for.
        config: {meta: {published: true}}
        columns:
          - *scenario
          - &scorer {name: scorer, data_type: varchar, description: "As in scorers. A scenario can have scorers that the study lacks."}
          - &validation {name: validation, data_type: varchar, description: "cv, loo, holdout or external."}
          - {name: metric, data_type: varchar, description: See metrics.}
          - {name: estimate, data_type: double, description: Its value; NULL where it cannot be estimated.}
          - &ci_low {name: ci_low, data_type: double, description: Lower end of the 95% interval.}
          - &ci_high {name: ci_high, data_type: double, description: Upper end of the 95% interval.}
          - {name: ci_method, data_type: varchar, description: See metrics.}
          - {name: n_stays, data_type: bigint, description: Scored stays with a known outcome.}
          - &n_events {name: n_events, data_type: bigint, description: Those with the event.}
          - &note {name: note, data_type: varchar, description: "Why a value is NULL, or what qualifies it."}
      - name: scenario_comparisons
        description: >
          One row per scenario, scorer and validation, with DeLong's paired test against the study itself on the stays
          that both evaluated. A scenario with another outcome is not tested.
        config: {meta: {published: true}}
        columns:
          - *scenario
          - *scorer
          - *validation
          - {name: auroc_a, data_type: double, description: "The scenario's AUROC on these stays; out of fold, with the study's own first folds."}
          - {name: auroc_b, data_type: double, description: The same for the study itself.}
          - {name: auroc_difference, data_type: double, description: auroc_a − auroc_b; positive where the scenario ranks better.}
          - *ci_low
          - *ci_high
          - {name: z, data_type: double, description: The difference over its standard error.}
          - {name: p_value, data_type: double, description: "Two-sided, and not corrected."}
          - {name: p_holm, data_type: double, description: After Holm's correction for the scenarios of this scorer and validation.}
          - {name: n_stays, data_type: bigint, description: Stays with a known outcome that both scored.}
          - *n_events
          - *note
      - name: scenario_stays
        description: One row per estimated scenario and stay of its cohort.
        config: {meta: {published: true}}
        columns:
          - *scenario
          - &stay {name: stay_id, data_type: varchar, description: The stay.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: outcome, data_type: integer, description: "As in stays, under this scenario."}
          - {name: weight, data_type: double, description: "As in stays, under this scenario."}
          - {name: values_digest, data_type: varchar, description: Equal in two scenarios where the stay has the same markers and covariates in both.}
      - name: scenario_predictions
        description: >
          One row per scenario, scorer, validation and scored stay with a known outcome, out of sample and in the first
          repetition. It has the indices, the learners, the comparators and SOFA.
        config: {meta: {published: true}}
        columns:
          - *scenario
          - *scorer
          - *validation
          - *stay
          - {name: risk_score, data_type: double, description: As in predictions.}
          - {name: probability, data_type: double, description: As in predictions.}
