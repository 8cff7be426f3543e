sources:
  - name: history
    schema: "{{ target.schema }}"
    tables:
      - name: last_release
        description: One row where the study has a published release.
        columns:
          - {name: n_stays, data_type: bigint, description: Its stays.}
          - {name: n_scored, data_type: bigint, description: Those with 60% of the panel.}
          - {name: n_readings, data_type: bigint, description: The rows of its measurements that were used.}
          - {name: may_shrink, data_type: boolean, description: Whether the user allows this run much less data.}
      - name: last_coverage
        description: "One row per marker, covariate or comparator of which the last release had a value."
        columns:
          - {name: field, data_type: varchar, description: The variable.}
          - {name: role, data_type: varchar, description: "marker, covariate or comparator."}
          - {name: coverage, data_type: double, description: The share of its stays that had one.}
      - name: release_history
        description: "One row per release that led to this one, and for this one."
        config: {meta: {published: true}}
        columns:
          - {name: release_id, data_type: varchar, description: The release.}
          - {name: published_at, data_type: timestamp, description: "When its run began, in UTC."}
          - {name: previous_release_id, data_type: varchar, description: The release that it replaced.}
          - {name: model_id, data_type: varchar, description: A digest of its fitted parameters.}
          - {name: n_stays, data_type: bigint, description: Its stays.}
          - {name: n_outcome_known, data_type: bigint, description: Those with a known outcome.}
          - {name: n_events, data_type: bigint, description: Its events.}
          - {name: n_added, data_type: bigint, description: "Stays that the release before lacked; NULL for the first release, and without stay ids."}
          - {name: n_removed, data_type: bigint, description: Stays that only the release before had.}
          - {name: n_rescored, data_type: bigint, description: Stays in both whose risk score changed for any scorer.}
      - name: metric_history
        description: "One row per release, main scorer, validation and headline metric."
        config: {meta: {published: true}}
        columns:
          - {name: release_id, data_type: varchar, description: The release.}
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: validation, data_type: varchar, description: "cv, loo, holdout or external."}
          - {name: metric, data_type: varchar, description: See metrics.}
          - {name: estimate, data_type: double, description: Its value.}
          - {name: ci_low, data_type: double, description: The lower end of its 95% interval.}
          - {name: ci_high, data_type: double, description: The upper end.}
          - {name: n_stays, data_type: bigint, description: Stays that it was measured on.}
          - {name: n_events, data_type: bigint, description: Events among them.}
      - name: stay_changes
        description: "One row per stay added or removed since the release before, and per stay and scorer whose score changed."
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: change, data_type: varchar, description: "added, removed or rescored."}
          - {name: scorer, data_type: varchar, description: "The scorer, for a rescored stay."}
          - {name: previous_risk_score, data_type: double, description: Its risk score in the release before; NULL if it had none.}
          - {name: risk_score, data_type: double, description: Its risk score now; NULL if it has none.}
