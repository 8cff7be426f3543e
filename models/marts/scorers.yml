models:
  - name: scorers
    description: One row per scorer, which is anything that ranks stays. Its numbers come from the final fit.
    config: {meta: {published: true}}
    columns:
      - {name: scorer, data_type: varchar, description: The scorer's name., data_tests: [unique]}
      - {name: label, data_type: varchar, description: Its name for people.}
      - {name: kind, data_type: varchar, description: "index, learner (your own scorers too), baseline, comparator, marker, or twin for a sensitivity analysis."}
      - {name: analysis_set, data_type: varchar, description: The stays that it is fitted and evaluated on; see sample_accounting.}
      - {name: twin_of, data_type: varchar, description: The scorer that this one is a variant of.}
      - {name: n_parameters, data_type: double, description: Parameters learned from the outcome; NULL where they cannot be counted.}
      - {name: intercept, data_type: double, description: "Probability = logistic(intercept + slope × risk_score)."}
      - {name: slope, data_type: double, description: See intercept. It is 1 where the risk score is already log-odds.}
      - {name: threshold, data_type: double, description: "Youden's threshold on the training stays; a risk score above it is an alert."}
      - name: probability_source
        data_type: varchar
        description: >
          as_given for a comparator that is a probability, fitted for a model of the probability, or logistic_map where
          the training stays turned a ranking into probabilities.
        config: {meta: {added_by_mart: true, if_absent: "case when intercept = 0 and slope = 1 then 'fitted' when slope is not null then 'logistic_map' end"}}
