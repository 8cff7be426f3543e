models:
  - name: scores
    description: >
      One row per scored stay for each index, learner and comparator, from the final fit. Use predictions to evaluate
      a scorer.
    config: {meta: {published: true}}
    data_tests:
      - holds: {name: probabilities_are_shares, arguments: {condition: "probability is null or probability between 0 and 1"}}
    columns:
      - {name: scorer, data_type: varchar, description: See scorers.}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: risk_score, data_type: double, description: "Higher means more risk: 1 − BEI for the index, log-odds for a fitted model."}
      - {name: probability, data_type: double, description: The probability of the event.}
      - {name: in_sample, data_type: boolean, description: "Whether the fit saw this stay. With a frozen model, see recognised_stays."}
      - {name: n_imputed, data_type: integer, description: How many of the score's inputs were imputed.}
