models:
  - name: stg_project__stays
    description: "The model that the variable sepsimart_stays names, in the columns of core_stays."
    data_tests:
      - has_rows: {name: sepsimart_stays_names_a_model_with_rows, config: {severity: warn}}
      - grain: {name: each_stay_is_given_once, arguments: {columns: [stay_id]}}
      - holds: {name: each_stay_has_an_id_and_a_time_zero, arguments: {condition: stay_id is not null and time_zero is not null}}
