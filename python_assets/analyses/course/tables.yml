sources:
  - name: course
    schema: "{{ target.schema }}"
    tables:
      - name: course_fits
        description: >
          One row per anchor hour of the final fit of course. Between two anchors, each term is a straight blend of
          theirs. With course_curves and course_pairs it is all that scoring needs.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: hour, data_type: integer, description: The anchor hour.}
          - {name: baseline, data_type: double, description: The log-odds of a stay whose every term is 0.}
          - {name: effective_parameters, data_type: double, description: How many parameters the penalties left free.}
      - name: course_curves
        description: >
          One row per anchor hour, summary of a variable and knot. A curve is straight between its knots and level
          beyond them. A missing value, or a level that is not listed, contributes 0.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: hour, data_type: integer, description: The anchor hour.}
          - {name: variable, data_type: varchar, description: "The marker or covariate, whose term is the sum of its curves; baseline for an early warning's curve over the hours."}
          - {name: summary, data_type: varchar, description: "last, first, lowest, highest, recent, total, recent_total, first_hour, readings_per_hour, is_measured or hour."}
          - {name: knot, data_type: integer, description: "The knot's number, from 1."}
          - {name: value, data_type: double, description: "Where the knot is: a rounded quantile of at least 10 patients. NULL for a category."}
          - {name: level, data_type: varchar, description: A category's level.}
          - {name: contribution, data_type: double, description: The log-odds that this value adds.}
          - {name: normal_score, data_type: double, description: The variable's factor in its pairs at this value; NULL for the other summaries.}
      - name: course_pairs
        description: >
          One row per anchor hour and pair of variables, and per level of a category in it. It adds its coefficient
          times two factors: a number's normal_score in course_curves, or 1 where a category has the level.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: hour, data_type: integer, description: The anchor hour.}
          - {name: term, data_type: varchar, description: The pair's term in the explanations.}
          - {name: first_variable, data_type: varchar, description: A marker or covariate.}
          - {name: first_level, data_type: varchar, description: "Its level, if it is a category."}
          - {name: second_variable, data_type: varchar, description: The other one.}
          - {name: second_level, data_type: varchar, description: "Its level, if it is a category."}
          - {name: coefficient, data_type: double, description: In log-odds.}
      - name: course_states
        description: One row per fit of course that trajectories uses. With course_readings it explains any stay at any hour.
        config: {meta: {published: true}}
        columns:
          - {name: fold, data_type: integer, description: "The fold that it left out, in the first repetition; 0 for the final fit."}
          - {name: threshold, data_type: double, description: "The log-odds above which an hour is an alert, by Youden's index over its training stays and hours."}
          - {name: state, data_type: varchar, description: "Its curves and pairs, as JSON."}
      - name: course_hours
        description: One row per stay and hour at which it is at risk, every course.every_hours and at its last hour.
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: hour, data_type: integer, description: Hours since time zero.}
          - {name: validation, data_type: varchar, description: "cv, holdout or external; NULL for a stay that is not evaluated."}
          - {name: outcome, data_type: integer, description: "The study's outcome, or with course.within_hours the event within that time of this hour. NULL where it is not known or not evaluated."}
          - {name: weight, data_type: double, description: The inverse of the chance of being followed from this hour until the outcome was known.}
      - name: course_trajectories
        description: The course score for each row of course_hours.
        columns:
          - {name: scorer, data_type: varchar, description: Always course.}
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: hour, data_type: integer, description: The score uses the readings before this hour.}
          - {name: risk_score, data_type: double, description: "The log-odds, from the fit that left out the stay's fold, or else from the final fit."}
          - {name: probability, data_type: double, description: The probability of the outcome in course_hours.}
          - {name: in_sample, data_type: boolean, description: "Whether that fit saw this stay, which only a frozen model can have."}
          - {name: alert, data_type: boolean, description: Whether the risk score is above that fit's threshold.}
          - {name: n_readings, data_type: integer, description: The markers' readings before this hour.}
          - {name: n_markers, data_type: integer, description: The markers that have any.}
