models:
  - name: stg_project__study_settings
    description: "One row, with the window and the horizon that the project's variables give."
    data_tests:
      - holds: {name: window_ends_after_it_starts, arguments: {condition: window_from < window_to}}
