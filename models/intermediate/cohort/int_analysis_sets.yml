models:
  - name: int_analysis_sets
    description: "One row per stay, with a flag for each analysis set."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: in_all, data_type: boolean, description: Every stay in the cohort.}
      - {name: in_outcome_known, data_type: boolean, description: Stays that were at risk when the window ended and whose outcome is known.}
      - {name: in_scored, data_type: boolean, description: Stays with at least 60% of the panel.}
      - {name: in_index, data_type: boolean, description: Stays with a known outcome and at least 60% of the panel.}
      - {name: in_complete_case, data_type: boolean, description: Stays with a known outcome and the whole panel.}
      - {name: in_event_in_window, data_type: boolean, description: Stays whose event came before the measurement window ended.}
