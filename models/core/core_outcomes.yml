models:
  - name: core_outcomes
    description: "One row per stay and kind of event, over all of its follow-up. No horizon is applied yet."
    data_tests:
      - grain: {name: core_outcomes_grain, arguments: {columns: [stay_id, event]}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: event, data_type: varchar, description: The kind of event. The one that the study predicts is called outcome.}
      - {name: status, data_type: varchar, description: "How follow-up ended: event, no_event, competing or unknown."}
      - {name: days, data_type: double, description: Calendar days from time zero to the event or to last contact; NULL where that is not known.}
      - {name: hours, data_type: double, description: "The same in hours, with the times of day where both are known."}
