models:
  - name: explanations
    description: One row per scorer, stay and term. A stay's contributions add up to its scores.risk_score.
    config: {meta: {published: true}}
    columns:
      - {name: scorer, data_type: varchar, description: See scorers.}
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: term, data_type: varchar, description: "A marker or covariate, baseline or missing_markers; unexplained for a scorer that has no terms."}
      - {name: contribution, data_type: double, description: What the term adds to the risk score.}
      - {name: value, data_type: double, description: "The input behind the term, in its canonical unit; NULL if it is no number."}
      - {name: level, data_type: varchar, description: The input behind the term where it is a category.}
      - {name: is_imputed, data_type: boolean, description: Whether that input was imputed.}
