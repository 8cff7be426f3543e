models:
  - name: int_stay_spans
    description: "One row per stay, with its hourly grid and the period in which a reading can count for it."

unit_tests:
  - name: the_grid_follows_the_heart_rates_or_else_the_stay
    model: int_stay_spans
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          stay_id,patient_id,concept,observed_at
          a,1,heart_rate,2030-01-01 10:50:00
          a,1,heart_rate,2030-01-01 13:10:00
          a,1,map,2030-01-01 20:00:00
          c,3,map,2030-01-01 17:30:00
      - input: ref('core_record_stays')
        format: csv
        rows: |
          stay_id,patient_id,admitted_at,discharged_at
          a,1,2030-01-01 08:00:00,2030-01-02 08:00:00
          b,2,2030-01-01 08:00:00,2030-01-02 08:00:00
          c,3,2030-01-01 08:00:00,
    expect:
      format: csv
      rows: |
        stay_id,has_heart_rate,charted_from,last_hour
        a,true,2030-01-01 10:50:00,3
        b,false,2030-01-01 08:00:00,24
        c,false,2030-01-01 08:00:00,9
