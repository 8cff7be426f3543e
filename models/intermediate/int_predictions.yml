models:
  - name: int_predictions
    description: "Every part of predictions, with a NULL score for each unscored stay."
    config: {meta: {part_of: predictions}}
