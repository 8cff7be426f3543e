models:
  - name: int_sofa_first_days
    description: "One row per set of definitions and stay, with the first day's SOFA."

unit_tests:
  - name: the_first_day_under_both_definitions
    model: int_sofa_first_days
    given:
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,admitted_at,discharged_at
          long,2030-01-01 06:00:00,2030-01-02 06:00:00
          short,2030-01-01 06:00:00,2030-01-01 12:00:00
      - input: ref('int_lab_grades')
        format: csv
        rows: |
          stay_id,observed_at,organ,grade
          long,2030-01-01 00:00:00,liver,1
          long,2030-01-02 06:01:00,liver,4
      - input: ref('int_pressure_grades')
        rows: []
      - input: ref('int_infusions')
        format: csv
        rows: |
          stay_id,started_at,grade,ran_an_hour
          short,2030-01-01 07:00:00,3,false
      - input: ref('int_coma_grades')
        rows: []
      - input: ref('int_gas_grades')
        format: csv
        rows: |
          stay_id,observed_at,is_ventilated,grade,grade_published
          long,2030-01-01 12:00:00,true,2,2
      - input: ref('int_urine_rates')
        format: csv
        rows: |
          stay_id,observed_at,ml
          long,2030-01-01 05:00:00,900
          long,2030-01-02 06:00:00,499
          short,2030-01-01 11:00:00,150
      - input: ref('int_definitions')
        format: csv
        rows: |
          definitions
          mimic_code
          published
    expect:
      format: csv
      rows: |
        definitions,stay_id,respiration,liver,cardiovascular,renal,sofa
        mimic_code,long,0,1,,3,4
        published,long,2,1,,3,6
        mimic_code,short,,,3,4,7
        published,short,,,,,0
