models:
  - name: stg_project__study_fields
    description: "One row per marker and covariate, from the seed that sepsimart_variables names, and the catalogue."
    data_tests:
      - grain: {name: each_variable_is_listed_once, arguments: {columns: [name]}}
      - holds: {name: roles_are_known, arguments: {condition: "role in ('marker', 'covariate')"}}
      - holds: {name: summaries_are_known, arguments: {condition: "take in ('worst', 'first', 'last', 'median', 'mean', 'sum', 'change')"}}
      - holds: {name: units_are_the_catalogues, arguments: {condition: listed_unit is null or listed_unit = unit}}
      - holds:
          name: markers_have_a_direction
          arguments:
            condition: >
              (role = 'covariate' and take <> 'worst')
              or direction in ('high_is_bad', 'low_is_bad')
              or (direction = 'two_sided' and normal_low is not null)
