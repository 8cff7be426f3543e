models:
  - name: int_antibiotic_stays
    description: "One row per start of an antibiotic and stay of the same admission."

unit_tests:
  - name: an_antibiotic_belongs_to_the_stays_of_its_admission
    model: int_antibiotic_stays
    given:
      - input: ref('int_antibiotics')
        format: csv
        rows: |
          patient_id,admission_id,started_at
          1,x,2030-01-01 00:00:00
          1,x,2030-01-02 00:00:00
          1,y,2030-01-01 06:00:00
      - input: ref('core_record_stays')
        format: csv
        rows: |
          stay_id,patient_id,admission_id,admitted_at,discharged_at
          a,1,x,2030-01-01 00:00:00,2030-01-02 00:00:00
    expect:
      format: csv
      rows: |
        stay_id,antibiotic_at,is_in_stay
        a,2030-01-01 00:00:00,true
        a,2030-01-02 00:00:00,false
