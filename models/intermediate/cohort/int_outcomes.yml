models:
  - name: int_outcomes
    description: "One row per stay, with its outcome at the horizon."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: outcome, data_type: integer, description: "1 for an event by the horizon, 0 for none, NULL where that is not known."}
      - {name: outcome_status, data_type: varchar, description: "event, no_event, competing, censored, ended_in_window, pending, unknown or invalid."}
      - {name: follow_up_days, data_type: double, description: "Days to the event or to last contact, also beyond the horizon."}
      - {name: survival_event, data_type: integer, description: "1 if follow-up ended with the event, else 0; NULL for a stay that survival analyses leave out."}
