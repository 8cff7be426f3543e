models:
  - name: covariate_values
    description: One row per stay and observed covariate.
    config: {meta: {published: true}}
    data_tests:
      - grain: {name: covariate_values_grain, arguments: {columns: [stay_id, covariate]}}
      - holds: {name: covariate_is_number_or_level, arguments: {condition: "(value is null) <> (level is null)"}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: covariate, data_type: varchar, description: The covariate.}
      - {name: value, data_type: double, description: Its number; NULL for a category.}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
