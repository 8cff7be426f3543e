models:
  - name: int_set_members
    description: One row per analysis set and stay in it.
    columns:
      - {name: analysis_set, data_type: varchar, description: The set.}
      - {name: stay_id, data_type: varchar, description: The stay.}
