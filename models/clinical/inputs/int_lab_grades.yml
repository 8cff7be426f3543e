models:
  - name: int_lab_grades
    description: "One row per stay and result of platelets, bilirubin or creatinine, with its SOFA grade."

unit_tests:
  - name: laboratory_grades_change_at_their_limits
    model: int_lab_grades
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          patient_id,admission_id,concept,observed_at,value
          1,x,platelets,2030-01-01 00:00:00,150
          1,x,platelets,2030-01-01 01:00:00,100
          1,x,platelets,2030-01-01 02:00:00,50
          1,x,platelets,2030-01-01 03:00:00,20
          1,x,platelets,2030-01-01 04:00:00,19
          1,x,bilirubin,2030-01-01 05:00:00,20
          1,x,bilirubin,2030-01-01 06:00:00,20.52
          1,x,bilirubin,2030-01-01 07:00:00,34.2
          1,x,bilirubin,2030-01-01 08:00:00,102.6
          1,x,bilirubin,2030-01-01 09:00:00,205.2
          1,x,creatinine,2030-01-01 10:00:00,105
          1,x,creatinine,2030-01-01 11:00:00,106
          1,y,creatinine,2030-01-01 12:00:00,177
          1,,creatinine,2030-01-01 13:00:00,310
          1,x,creatinine,2030-01-01 14:00:00,442
          1,x,creatinine,2030-01-01 15:00:00,14000
          1,x,platelets,2030-01-01 16:00:00,0
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,patient_id,admission_id,reads_from,reads_to
          a,1,x,2030-01-01 00:00:00,2030-01-03 00:00:00
    expect:
      format: csv
      rows: |
        observed_at,organ,grade,is_of_admission
        2030-01-01 00:00:00,coagulation,0,true
        2030-01-01 01:00:00,coagulation,1,true
        2030-01-01 02:00:00,coagulation,2,true
        2030-01-01 03:00:00,coagulation,3,true
        2030-01-01 04:00:00,coagulation,4,true
        2030-01-01 05:00:00,liver,0,true
        2030-01-01 06:00:00,liver,1,true
        2030-01-01 07:00:00,liver,2,true
        2030-01-01 08:00:00,liver,3,true
        2030-01-01 09:00:00,liver,4,true
        2030-01-01 10:00:00,renal,0,true
        2030-01-01 11:00:00,renal,1,true
        2030-01-01 12:00:00,renal,2,false
        2030-01-01 13:00:00,renal,3,false
        2030-01-01 14:00:00,renal,4,true

  - name: a_result_below_a_limit_is_graded_below_it
    model: int_lab_grades
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          patient_id,concept,observed_at,value,qualifier
          1,platelets,2030-01-01 00:00:00,20,<
          1,bilirubin,2030-01-01 00:00:00,20.52,<
          1,creatinine,2030-01-01 00:00:00,442,>
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,patient_id,reads_from,reads_to
          a,1,2030-01-01 00:00:00,2030-01-03 00:00:00
    expect:
      format: csv
      rows: |
        organ,grade
        coagulation,4
        liver,0
        renal,4
