models:
  - name: int_exclusions
    description: "One row per stay that is not in the cohort."
    columns:
      - {name: stay_number, data_type: integer, description: "See int_source_stays."}
      - {name: step, data_type: integer, description: "The first criterion that it did not meet."}
      - {name: lacks_value, data_type: boolean, description: "Whether it lacks the value or the time zero that the criterion needs."}

unit_tests:
  - name: a_stay_is_excluded_by_the_first_criterion_that_it_fails
    description: Patient a's first stay as an adult is stay 2. Stay 4 has no age, and stay 5 is under the limit.
    model: int_exclusions
    overrides:
      vars: {cohort_models: []}
    given:
      - input: source('landed', 'study_fields')
        rows:
          - {field_id: 0, name: age, role: covariate}
      - input: source('landed', 'study_criteria')
        rows:
          - {step: 1, kind: variable, concept: age, at_least: 18}
          - {step: 2, kind: first_stay}
      - input: ref('int_source_stays')
        format: csv
        rows: |
          stay_number,patient_id,time_zero
          1,a,2019-01-01
          2,a,2020-01-01
          3,a,2021-01-01
          4,b,2020-01-01
          5,c,2020-01-01
      - input: ref('int_summaries')
        format: csv
        rows: |
          stay_number,field_id,is_later,value,qualifier
          1,0,false,17,
          2,0,false,18,
          3,0,false,19,
          5,0,false,18,<
    expect:
      format: csv
      rows: |
        stay_number,step,lacks_value
        1,1,false
        3,2,false
        4,1,true
        5,1,false
