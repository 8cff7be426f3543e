models:
  - name: int_blood_gases
    description: "One row per arterial blood gas that has an FiO2."

unit_tests:
  - name: a_gas_takes_its_own_fio2_or_the_last_within_4_hours
    model: int_blood_gases
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          patient_id,specimen_id,concept,observed_at,value,label
          1,,fio2,2030-01-01 00:00:00,1,
          1,,fio2,2030-01-01 01:00:00,0.5,
          1,s,pao2,2030-01-01 02:00:00,80,
          1,s,gas_fio2,2030-01-01 02:00:00,0.25,
          1,s,gas_specimen,2030-01-01 02:00:00,,arterial
          1,t,pao2,2030-01-01 02:00:00,40,
          1,t,gas_specimen,2030-01-01 02:00:00,,venous
          1,,pao2,2030-01-01 05:00:00,90,arterial
          1,,pao2,2030-01-01 05:01:00,70,arterial
    expect:
      format: csv
      rows: |
        observed_at,pf_ratio
        2030-01-01 02:00:00,320
        2030-01-01 05:00:00,180
