sources:
  - name: course_by_hour
    schema: "{{ target.schema }}"
    tables:
      - name: index_trajectories
        description: The index of the readings so far.
        config: {meta: {part_of: trajectories}}
      - name: metrics_by_hour
        description: One row per scorer, validation, hour and metric, out of sample, among the stays still at risk at that hour.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: "course, bei, a comparator, marker:sofa, or with records sofa_hourly."}
          - &validation {name: validation, data_type: varchar, description: "cv, holdout or external."}
          - &hour {name: hour, data_type: integer, description: Hours since time zero.}
          - {name: metric, data_type: varchar, description: "auroc or auprc; for course also brier, calibration_slope, calibration_intercept or calibration_in_the_large."}
          - {name: estimate, data_type: double, description: Its value; NULL where it cannot be estimated.}
          - {name: ci_low, data_type: double, description: Lower end of the 95% interval.}
          - {name: ci_high, data_type: double, description: Upper end of the 95% interval.}
          - {name: ci_method, data_type: varchar, description: "As in metrics, but never bootstrap."}
          - {name: n_stays, data_type: bigint, description: "Stays at risk, with a score and a known outcome."}
          - {name: n_events, data_type: bigint, description: Those with the event.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: alerts_by_threshold
        description: One row per validation and threshold, with the alerts that the course score would have given, out of sample.
        config: {meta: {published: true}}
        columns:
          - *validation
          - {name: threshold, data_type: double, description: "An alert sounds above this probability, and again only after over 6 hours at or under it."}
          - {name: n_stays, data_type: bigint, description: Stays with a known outcome at any hour.}
          - {name: n_events, data_type: bigint, description: Those with the event.}
          - {name: n_alerted, data_type: bigint, description: Stays with an alert.}
          - {name: n_warned, data_type: bigint, description: "Stays that were above the threshold before their event; with course.within_hours, in those hours before it."}
          - {name: n_alerts, data_type: bigint, description: Alerts.}
          - {name: patient_days, data_type: double, description: The time for which the stays had a score.}
          - {name: alerts_per_100_days, data_type: double, description: "Alerts per 100 patient-days, weighted for censoring."}
          - {name: alerts_per_100_days_ci_low, data_type: double, description: Lower end of its 95% interval.}
          - {name: alerts_per_100_days_ci_high, data_type: double, description: Upper end of its 95% interval.}
          - {name: share_warned, data_type: double, description: "The share of events that were warned of, weighted for censoring."}
          - {name: share_warned_ci_low, data_type: double, description: Lower end of its 95% interval.}
          - {name: share_warned_ci_high, data_type: double, description: Upper end of its 95% interval.}
          - {name: lead_hours, data_type: double, description: The median time from the first warning to the event; NULL where events have no time.}
          - {name: lead_hours_q1, data_type: double, description: Its lower quartile.}
          - {name: lead_hours_q3, data_type: double, description: Its upper quartile.}
      - name: mean_courses
        description: One row per scorer, validation, hour and outcome, with the out-of-sample scores of the stays still at risk.
        config: {meta: {published: true}}
        columns:
          - {name: scorer, data_type: varchar, description: "course, whose values are probabilities, or bei, whose values are the index."}
          - *validation
          - *hour
          - {name: outcome, data_type: integer, description: "1 for the stays with the event ahead of them, as in course_hours, and 0 for the others."}
          - {name: n_stays, data_type: bigint, description: Those stays.}
          - {name: mean, data_type: double, description: "Their mean, weighted for censoring."}
          - {name: q1, data_type: double, description: The lower quartile.}
          - {name: median, data_type: double, description: The median.}
          - {name: q3, data_type: double, description: The upper quartile.}
      - name: current_risk
        description: One row per open stay, with its latest risk from the course score.
        config: {meta: {published: true}}
        columns:
          - &stay {name: stay_id, data_type: varchar, description: The stay.}
          - {name: patient_id, data_type: varchar, description: The person.}
          - {name: hour, data_type: integer, description: "Its latest scored hour, at most the window's end."}
          - {name: scored_at, data_type: timestamp, description: That hour on the clock; NULL without a time zero.}
          - {name: probability, data_type: double, description: The probability of the event.}
          - {name: alert, data_type: boolean, description: Whether that is above the threshold learned from training stays.}
          - {name: earlier_hour, data_type: integer, description: "Six hours before; NULL for a stay that had no score then."}
          - {name: earlier_probability, data_type: double, description: The probability at that hour.}
          - {name: change, data_type: double, description: The probability less the earlier one.}
          - {name: main_rise, data_type: varchar, description: "Of the terms with a new reading since then, the one that raised the risk most; NULL if none did."}
          - {name: main_fall, data_type: varchar, description: The one that lowered it most.}
          - {name: n_readings, data_type: integer, description: The readings that the score rests on.}
          - {name: n_markers, data_type: integer, description: The markers among them.}
      - name: current_risk_changes
        description: One row per stay of current_risk and term. A stay's changes add up to the change of its log-odds.
        config: {meta: {published: true}}
        columns:
          - *stay
          - {name: term, data_type: varchar, description: As in explanations.}
          - {name: contribution, data_type: double, description: What it adds to the log-odds at the latest hour.}
          - {name: change, data_type: double, description: That less what it added at the earlier hour.}
          - {name: n_new_readings, data_type: integer, description: "Its readings in between; NULL for the baseline. Without any, a term moves only as time passes."}
