models:
  - name: int_support_episodes
    description: "One row per episode of one respiratory support, for both values of `any_device`."

unit_tests:
  - name: an_episode_ends_at_another_support_or_a_gap_of_14_hours
    model: int_support_episodes
    given:
      - input: ref('int_support_states')
        format: csv
        rows: |
          stay_id,any_device,observed_at,support
          a,true,2030-01-01 00:00:00,invasive
          a,true,2030-01-01 13:59:00,invasive
          a,true,2030-01-01 15:00:00,oxygen
          a,true,2030-01-01 16:59:00,oxygen
          a,true,2030-01-02 06:00:00,oxygen
      - input: ref('core_record_treatments')
        format: csv
        rows: |
          stay_id,concept,started_at
          b,noninvasive_ventilation,2030-01-01 00:00:00
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,discharged_at
          b,2030-01-03 00:00:00
    expect:
      format: csv
      rows: |
        stay_id,any_device,support,started_at,ended_at
        a,true,invasive,2030-01-01 00:00:00,2030-01-01 15:00:00
        a,true,oxygen,2030-01-01 15:00:00,2030-01-01 16:59:00
        b,true,noninvasive,2030-01-01 00:00:00,2030-01-03 00:00:00
        b,false,noninvasive,2030-01-01 00:00:00,2030-01-03 00:00:00
