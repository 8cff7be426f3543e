models:
  - name: course_readings
    description: >
      One row per reading of a marker in the window, and one per stay and covariate. Empty without the analysis course.
    config: {meta: {published: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: variable, data_type: varchar, description: The marker or covariate.}
      - {name: hours, data_type: double, description: "Hours since time zero; NULL for a value without a time, which counts from the start of the window."}
      - {name: value, data_type: double, description: The number in the canonical unit; NULL for a category.}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
