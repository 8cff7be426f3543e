models:
  - name: comparator_values
    description: One row per stay and observed comparator.
    config: {meta: {published: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: comparator, data_type: varchar, description: The existing score.}
      - {name: value, data_type: double, description: Its value as read.}
