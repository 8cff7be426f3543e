sources:
  - name: comparators
    schema: "{{ target.schema }}"
    tables:
      - name: comparator_scorers
        description: "The scorers of single markers, existing scores, SIRS and qSOFA."
        config: {meta: {part_of: scorers}}
      - name: comparator_predictions
        description: "The predictions of single markers, existing scores, SIRS and qSOFA."
        config: {meta: {part_of: predictions}}
      - name: comparator_scores
        description: "The scores of existing scores, SIRS and qSOFA."
        config: {meta: {part_of: scores}}
      - name: comparator_explanations
        description: "The explanations of existing scores, SIRS and qSOFA."
        config: {meta: {part_of: explanations}}
