models:
  - name: course_stays
    description: One row per stay, with the hour of its course score in scores. Empty without the analysis course.
    config: {meta: {published: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: last_hour, data_type: integer, description: "The last whole hour of the window at which it was at risk; NULL if there was none, and it then has no score."}
      - {name: is_open, data_type: boolean, description: "Whether it goes on: it has no event, competing event or discharge, has not reached the horizon, and was not last seen days before the latest admission."}
      - {name: end_hours, data_type: double, description: Hours from time zero to the event or to last contact; NULL where that is not known.}
      - {name: ending, data_type: varchar, description: "How follow-up ended: event, competing, or censored for neither. NULL where that is not known."}
      - {name: outcome, data_type: integer, description: "As in stays, and also for a stay that ended inside the window."}
      - {name: n_readings, data_type: integer, description: The markers' readings before the last hour.}
      - {name: n_markers, data_type: integer, description: The markers that have any.}
