models:
  - name: int_coma_grades
    description: "One row per stay and time with a part of the Glasgow Coma Scale, with the total and its SOFA grade."

unit_tests:
  - name: a_missing_part_comes_from_the_previous_time_or_is_normal
    model: int_coma_grades
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          stay_id,concept,observed_at,value
          a,gcs_eye,2030-01-01 00:00:00,1
          a,gcs_verbal,2030-01-01 00:00:00,2
          a,gcs_motor,2030-01-01 00:00:00,2
          a,gcs_motor,2030-01-01 05:59:00,4
          a,gcs_eye,2030-01-01 07:00:00,3
          a,gcs_motor,2030-01-01 13:00:00,5
          b,gcs,2030-01-01 00:00:00,10
    expect:
      format: csv
      rows: |
        stay_id,observed_at,gcs,grade
        a,2030-01-01 00:00:00,5,4
        a,2030-01-01 05:59:00,7,3
        a,2030-01-01 07:00:00,12,2
        a,2030-01-01 13:00:00,14,1
        b,2030-01-01 00:00:00,10,2
  - name: an_intubated_patient_scores_15
    model: int_coma_grades
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          stay_id,concept,observed_at,value,label
          a,gcs_verbal,2030-01-01 00:00:00,1,intubated
          a,gcs_motor,2030-01-01 00:00:00,1,
          a,gcs_eye,2030-01-01 01:00:00,1,
          b,gcs_verbal,2030-01-01 00:00:00,1,intubated
          b,gcs_motor,2030-01-01 00:00:00,1,
          b,gcs_verbal,2030-01-01 01:00:00,4,
    expect:
      format: csv
      rows: |
        stay_id,observed_at,gcs
        a,2030-01-01 00:00:00,15
        a,2030-01-01 01:00:00,15
        b,2030-01-01 00:00:00,15
        b,2030-01-01 01:00:00,14
