models:
  - name: stg_project__outcomes
    description: "The model that the variable sepsimart_outcomes names, in the columns of core_outcomes."
    data_tests:
      - grain: {name: each_outcome_is_given_once, arguments: {columns: [stay_id]}}
      - holds: {name: outcome_statuses_are_known, arguments: {condition: "status in ('event', 'no_event', 'competing', 'unknown')"}}
