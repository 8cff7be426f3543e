models:
  - name: int_sofa_hours
    description: "One row per stay and hour, with each organ's worst grade of 24 hours under every rule that can change it. A bare name is mimic_code's."

unit_tests:
  - name: an_hour_holds_the_worst_of_24_and_nothing_older
    model: int_sofa_hours
    given:
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,first_clock_hour,last_hour,has_heart_rate
          a,525984,2,true
          no_heart_rate,525984,2,false
      - input: ref('int_gas_grades')
        rows: []
      - input: ref('int_lab_grades')
        format: csv
        rows: |
          stay_id,observed_at,organ,grade,is_of_admission
          a,2030-01-01 00:00:00,liver,4,true
          a,2030-01-01 00:01:00,liver,2,true
          a,2030-01-02 01:00:00,coagulation,1,false
      - input: ref('int_pressure_grades')
        format: csv
        rows: |
          stay_id,observed_at,grade
          a,2030-01-02 00:01:00,0
      - input: ref('int_infusions')
        format: csv
        rows: |
          stay_id,started_at,ended_at,grade,ran_an_hour
          a,2030-01-02 00:00:00,2030-01-02 00:59:00,4,false
          a,2030-01-02 01:30:00,2030-01-02 02:00:00,3,false
      - input: ref('int_coma_grades')
        rows: []
      - input: ref('int_urine_rates')
        format: csv
        rows: |
          stay_id,observed_at,ml_per_day
          a,2030-01-02 01:10:00,150
          a,2030-01-02 01:20:00,499
      - input: source('landed', 'study_settings')
        rows: [{definitions: mimic_code}]
    expect:
      format: csv
      rows: |
        hour,liver,coagulation,cardiovascular,renal,cns,sofa_mimic_code,sofa_labs_of_patient,sofa_drug_for_an_hour,sofa_published
        0,2,,,,,2,2,2,2
        1,,,0,,,0,1,0,1
        2,,,3,3,,6,7,3,4
