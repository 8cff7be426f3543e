models:
  - name: sofa_first_day
    description: "One row per stay. Each grade is the worst from 6 hours before admission to the ICU to 24 hours after it."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    data_tests:
      - grain: {name: sofa_first_day_grain, arguments: {columns: [stay_id]}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: respiration, data_type: integer, description: "The grade of the P/F ratio, from 0 to 4; NULL if not measured."}
      - {name: coagulation, data_type: integer, description: "The grade of the platelets, from 0 to 4; NULL if not measured."}
      - {name: liver, data_type: integer, description: "The grade of bilirubin, from 0 to 4; NULL if not measured."}
      - {name: cardiovascular, data_type: integer, description: "The grade of mean pressure and catecholamines, from 0 to 4; NULL if not measured."}
      - {name: cns, data_type: integer, description: "The grade of the Glasgow Coma Scale, from 0 to 4; NULL if not measured."}
      - {name: renal, data_type: integer, description: "The grade of creatinine and urine, from 0 to 4; NULL if not measured."}
      - {name: sofa, data_type: integer, description: The sum of the measured organs.}
      - {name: n_organs_measured, data_type: integer, description: How many of the six were measured.}

unit_tests:
  - name: the_first_day_counts_its_measured_organs
    model: sofa_first_day
    given:
      - input: ref('int_sofa_first_days')
        format: csv
        rows: |
          stay_id,is_chosen,liver,cns,sofa
          a,true,2,0,2
          a,false,3,0,3
    expect:
      format: csv
      rows: |
        stay_id,renal,sofa,n_organs_measured
        a,,2,2
