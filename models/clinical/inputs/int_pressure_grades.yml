models:
  - name: int_pressure_grades
    description: "One row per stay and time with a mean pressure, with its SOFA grade."

unit_tests:
  - name: pressures_of_one_time_are_averaged
    model: int_pressure_grades
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          stay_id,concept,observed_at,value
          a,map,2030-01-01 01:00:00,60
          a,map,2030-01-01 01:00:00,80
          a,map,2030-01-01 02:00:00,69
          a,map,2030-01-01 02:00:00,300
          a,map,2030-01-01 03:00:00,0
    expect:
      format: csv
      rows: |
        observed_at,grade
        2030-01-01 01:00:00,0
        2030-01-01 02:00:00,1
