models:
  - name: int_urine_rates
    description: "One row per stay and time with urine, with the daily rate where the entries of the last 23 hours cover 22 to 30."

unit_tests:
  - name: urine_has_a_daily_rate_only_over_about_a_day
    model: int_urine_rates
    given:
      - input: ref('core_record_readings')
        format: csv
        rows: |
          stay_id,concept,observed_at,value
          a,urine_output,2030-01-01 12:00:00,200
          a,urine_output,2030-01-01 22:00:00,320
          a,urine_irrigant,2030-01-01 22:00:00,80
          a,urine_output,2030-01-02 13:00:00,60
          a,urine_output,2030-01-03 20:00:00,900
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,charted_from
          a,2030-01-01 00:00:00
    expect:
      format: csv
      rows: |
        observed_at,ml,ml_per_day
        2030-01-01 12:00:00,200,
        2030-01-01 22:00:00,240,480
        2030-01-02 13:00:00,60,288
        2030-01-03 20:00:00,900,
