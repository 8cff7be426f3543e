models:
  - name: int_infusions
    description: "One row per infusion of a vasoactive drug at one rate, with its SOFA grade and the unbroken run that it is part of."

unit_tests:
  - name: an_infusion_is_graded_by_its_rate_and_timed_by_its_run
    model: int_infusions
    given:
      - input: ref('core_record_treatments')
        format: csv
        rows: |
          stay_id,concept,started_at,ended_at,rate
          a,norepinephrine,2030-01-01 00:00:00,2030-01-01 00:30:00,0.1
          a,norepinephrine,2030-01-01 00:30:00,2030-01-01 01:00:00,0.11
          a,norepinephrine,2030-01-01 01:00:00,2030-01-01 03:00:00,0
          a,norepinephrine,2030-01-01 03:00:00,2030-01-01 03:59:00,0.05
          a,dopamine,2030-01-01 04:00:00,2030-01-01 05:00:00,5
          a,dopamine,2030-01-01 05:00:00,2030-01-01 06:00:00,15
          a,dopamine,2030-01-01 06:00:00,2030-01-01 07:00:00,16
          a,dobutamine,2030-01-01 07:00:00,,20
          a,vasopressin,2030-01-01 08:00:00,2030-01-01 09:00:00,2
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,discharged_at
          a,2030-01-02 00:00:00
    expect:
      format: csv
      rows: |
        started_at,grade,ran_an_hour
        2030-01-01 00:00:00,3,true
        2030-01-01 00:30:00,4,true
        2030-01-01 03:00:00,3,false
        2030-01-01 04:00:00,2,true
        2030-01-01 05:00:00,3,true
        2030-01-01 06:00:00,4,true
        2030-01-01 07:00:00,2,true
        2030-01-01 08:00:00,,true
