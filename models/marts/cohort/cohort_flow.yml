models:
  - name: cohort_flow
    description: "One row per criterion of `cohort`, after a first row for all stays. The last row is the cohort."
    config: {meta: {published: true}}
    columns:
      - {name: step, data_type: integer, description: "0 for all stays, then the criterion's place.", data_tests: [unique]}
      - {name: name, data_type: varchar, description: The criterion's name.}
      - {name: n_stays, data_type: bigint, description: Stays that met it and every criterion before it.}
      - {name: n_patients, data_type: bigint, description: Their patients.}
      - {name: n_excluded, data_type: bigint, description: Stays that it excluded.}
      - {name: n_patients_with_exclusion, data_type: bigint, description: "The patients of those stays, who may have other stays that remain."}
      - {name: n_without_value, data_type: bigint, description: "Of the excluded stays, those that lack the variable or time zero that it needs."}

unit_tests:
  - name: a_patient_remains_while_any_stay_does
    model: cohort_flow
    given:
      - input: source('landed', 'study_criteria')
        rows:
          - {step: 1, name: In ICU, listed: icu}
          - {step: 1, name: In ICU, listed: hdu}
          - {step: 2, name: Adults}
      - input: ref('int_source_stays')
        rows:
          - {stay_number: 1, patient_id: a}
          - {stay_number: 2, patient_id: a}
          - {stay_number: 3, patient_id: b}
      - input: ref('int_exclusions')
        rows:
          - {stay_number: 1, step: 1, lacks_value: false}
          - {stay_number: 3, step: 2, lacks_value: true}
    expect:
      format: csv
      rows: |
        step,n_stays,n_patients,n_excluded,n_without_value
        0,3,2,0,0
        1,2,2,1,0
        2,1,1,1,1
