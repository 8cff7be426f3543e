models:
  - name: predictions
    description: One row per scorer, validation, repetition and scored stay. Always out of sample.
    config: {meta: {published: true}}
    columns:
      - {name: scorer, data_type: varchar, description: See scorers.}
      - {name: validation, data_type: varchar, description: "cv, loo, holdout or external."}
      - {name: repetition, data_type: integer, description: "The repetition of the cross-validation, from 1."}
      - {name: fold, data_type: integer, description: The fold that held the stay out; NULL outside cv.}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: risk_score, data_type: double, description: "Higher means more risk: 1 − BEI for the index, log-odds for a fitted model."}
      - {name: probability, data_type: double, description: "The probability of the event, learned from training stays alone."}
      - {name: alert, data_type: boolean, description: Whether the risk score is above the threshold learned from training stays.}
