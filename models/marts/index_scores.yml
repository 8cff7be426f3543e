models:
  - name: index_scores
    description: "One row per stay, scored by the final fit."
    config: {meta: {published: true, analysis: index}}
    data_tests:
      - grain: {name: index_scores_grain, arguments: {columns: [stay_id]}}
      - holds: {name: the_index_is_a_share, arguments: {condition: "(bei is null or bei between 0 and 1) and coverage between 0 and 1"}}
      - holds: {name: unscored_stays_have_a_reason, arguments: {condition: "(bei is null) <> (unscored_reason is null) and (bei is null) = (energy_tier is null)"}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: bei, data_type: double, description: "The Biological Energy Index, from 0 (failed) to 1 (intact)."}
      - {name: coverage, data_type: double, description: The share of the panel that was observed.}
      - {name: tipping_marker, data_type: varchar, description: The marker with the most negative tipping contribution; NULL where none is negative.}
      - {name: energy_tier, data_type: varchar, description: "very_low, at_risk or sufficient."}
      - {name: unscored_reason, data_type: varchar, description: "low_coverage or no_weighted_marker, where there is no index."}
