models:
  - name: int_sepsis_onsets
    description: "One row per set of definitions and septic stay, with its first suspicion that has a SOFA of 2 or more near it."

unit_tests:
  - name: sepsis_is_the_first_suspicion_with_a_sofa_of_2
    model: int_sepsis_onsets
    given:
      - input: ref('int_antibiotic_stays')
        format: csv
        rows: |
          stay_id,patient_id,antibiotic_at,is_in_stay,in_mimic_code
          a,1,2030-01-01 06:00:00,true,true
          a,1,2030-01-02 06:00:00,false,true
          a,1,2030-01-04 06:00:00,true,true
          b,2,2030-01-04 06:00:00,true,true
      - input: ref('int_culture_pairs')
        format: csv
        rows: |
          patient_id,antibiotic_at,body_fluids_only,suspected_at
          1,2030-01-01 06:00:00,false,2030-01-01 00:59:00
          1,2030-01-02 06:00:00,false,2030-01-01 01:00:00
          1,2030-01-04 06:00:00,false,2030-01-04 01:00:00
          2,2030-01-04 06:00:00,false,2030-01-04 01:01:00
      - input: ref('int_sofa_hours')
        format: csv
        rows: |
          stay_id,clock_hour,sofa_mimic_code
          a,525984,1
          a,525985,2
          b,525985,2
      - input: ref('int_definitions')
        format: csv
        rows: |
          definitions
          mimic_code
          antibiotic_outside_icu
    expect:
      format: csv
      rows: |
        definitions,stay_id,suspected_at,sofa_at
        mimic_code,a,2030-01-04 01:00:00,2030-01-02 01:00:00
        antibiotic_outside_icu,a,2030-01-01 01:00:00,2030-01-02 01:00:00
