sources:
  - name: scoring
    schema: "{{ target.schema }}"
    tables:
      - name: scorer_states
        description: One row per scorer but the index's variants, with what its final fit learned. A model file is made of these.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: scorer, data_type: varchar, description: See scorers.}
          - {name: recipe, data_type: varchar, description: The class of scorer that can read the state.}
          - {name: state, data_type: varchar, description: "JSON, in the scorer's own form; NULL for a scorer that cannot be frozen."}
          - {name: note, data_type: varchar, description: Why the state is NULL.}
      - name: scorer_descriptions
        description: Every scorer but the index's variants.
        config: {meta: {part_of: scorers}}
      - name: scorer_predictions
        description: Their out-of-sample scores.
        config: {meta: {part_of: predictions}}
      - name: scorer_scores
        description: Every stay's score from each learner and comparator. The indices are scored in SQL.
        config: {meta: {part_of: scores}}
      - name: scorer_explanations
        description: The terms of those scores.
        config: {meta: {part_of: explanations}}
