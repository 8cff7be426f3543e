models:
  - name: stays
    description: One row per stay of the cohort.
    config: {meta: {published: true}}
    data_tests:
      - grain: {name: stays_grain, arguments: {columns: [stay_id]}}
      - holds: {name: weights_are_at_least_one, arguments: {condition: "weight is null or weight >= 1"}}
      - holds: {name: outcome_matches_status, arguments: {condition: "(outcome is null) = (outcome_status not in ('event', 'no_event', 'competing'))"}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: patient_id, data_type: varchar, description: The person; the stay itself where none is mapped.}
      - {name: outcome, data_type: integer, description: "1 for an event by the horizon, 0 for none, NULL where that is not known."}
      - {name: outcome_status, data_type: varchar, description: "event, no_event, competing, censored, ended_in_window, pending, unknown or invalid."}
      - {name: follow_up_days, data_type: double, description: "Days to the event or to last contact, also beyond the horizon."}
      - {name: survival_event, data_type: integer, description: "1 if follow-up ended with the event, else 0; NULL for a stay that survival analyses leave out."}
      - {name: time_zero, data_type: timestamp, description: "When the stay began, as written in the file."}
      - {name: weight, data_type: double, description: "The inverse of the chance of being followed until the outcome was known; 1 without censoring, NULL without an outcome. Weight any rate by it.", config: {meta: {if_absent: "case when outcome is not null then 1 end"}}}
      - {name: weight_group, data_type: varchar, description: "The stays on which its weight was learned: main, holdout (by site or date), or under a frozen model before_freezing or readmission."}
