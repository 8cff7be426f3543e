models:
  - name: int_shaped_heights
    description: One row per marker with a curve and different value of it.
    columns:
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: value, data_type: double, description: A value that some stay has.}
      - {name: contribution, data_type: double, description: "The curve's height there, in log-odds."}
