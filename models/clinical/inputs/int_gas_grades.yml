models:
  - name: int_gas_grades
    description: "One row per stay and P/F ratio, with its SOFA grade under mimic_code, under each of the two rules on support, and under both."

unit_tests:
  - name: grades_3_and_4_need_support
    model: int_gas_grades
    given:
      - input: ref('int_blood_gases')
        format: csv
        rows: |
          patient_id,observed_at,pf_ratio
          1,2030-01-01 00:00:00,400
          1,2030-01-01 01:00:00,300
          1,2030-01-01 02:00:00,100
          1,2030-01-01 04:00:00,99
          1,2030-01-01 06:00:00,99
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,patient_id,admission_id,reads_from,reads_to
          a,1,x,2030-01-01 00:00:00,2030-01-03 00:00:00
      - input: ref('int_support_episodes')
        format: csv
        rows: |
          stay_id,any_device,support,started_at,ended_at
          a,false,invasive,2030-01-01 00:00:00,2030-01-01 02:00:00
          a,true,invasive,2030-01-01 00:00:00,2030-01-01 02:00:00
          a,true,noninvasive,2030-01-01 04:00:00,2030-01-01 05:00:00
          a,true,high_flow,2030-01-01 05:00:00,2030-01-01 07:00:00
    expect:
      format: csv
      rows: |
        observed_at,grade,grade_any_device,grade_published
        2030-01-01 00:00:00,0,0,0
        2030-01-01 01:00:00,1,1,1
        2030-01-01 02:00:00,3,3,3
        2030-01-01 04:00:00,2,2,4
        2030-01-01 06:00:00,2,2,2
