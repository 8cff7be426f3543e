models:
  - name: int_fitting_units
    description: One row per marker and unit in which nine in ten of its numbers, and most of those set aside, would be plausible.
    config: {meta: {read_by_python: true}}
    columns:
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: unit, data_type: varchar, description: The unit.}
