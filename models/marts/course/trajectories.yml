models:
  - name: trajectories
    description: >
      One row per stay and hour of course_hours for course, and for bei once 60% of the panel is measured. Empty without
      the analysis course.
    config: {meta: {published: true}}
    columns:
      - {name: scorer, data_type: varchar, description: "course, from the fit that left out the stay's fold if it has one; or bei, from the published weights."}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: hour, data_type: integer, description: Hours since time zero. The score uses the readings before this hour.}
      - {name: risk_score, data_type: double, description: "Higher means more risk: log-odds for course, 1 − BEI for the index."}
      - {name: probability, data_type: double, description: "For course, the probability of the outcome in course_hours. The index has one only at the window's end, as in scores."}
      - {name: in_sample, data_type: boolean, description: Whether the fit behind this row saw the stay.}
      - {name: alert, data_type: boolean, description: "For course, whether the risk is above the threshold learned from training stays."}
      - {name: n_readings, data_type: integer, description: The markers' readings before this hour.}
      - {name: n_markers, data_type: integer, description: The markers that have any.}
      - {name: tipping_marker, data_type: varchar, description: "For the index, the marker that lowers it most; NULL if none does."}
