models:
  - name: int_outcomes
    description: "One row per stay, with its outcome at the horizon."
    config: {meta: {read_by_python: true}}
    columns:
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: outcome, data_type: integer, description: "1 for an event by the horizon, 0 for none, NULL where that is not known."}
      - {name: outcome_status, data_type: varchar, description: "event, no_event, competing, censored, ended_in_window, pending, unknown or invalid."}
      - {name: follow_up_days, data_type: double, description: "Days to the event or to last contact, also beyond the horizon."}
      - {name: survival_event, data_type: integer, description: "1 if follow-up ended with the event, else 0; NULL for a stay that survival analyses leave out."}

unit_tests:
  - name: outcome_status_at_the_horizon
    model: int_outcomes
    given:
      - input: source('landed', 'study_settings')
        rows: [{window_to: 24, horizon_days: 28, without_event: censored}]
      - input: ref('int_stays')
        format: csv
        rows: |
          position,had_event,had_competing_event,days,hours
          0,1,false,28,672
          1,1,false,29,696
          2,0,false,28,672
          3,0,false,27,648
          4,0,true,5,120
          5,1,false,0,23
          6,1,false,1,24
          7,,false,10,240
          8,1,false,,
          9,1,false,-1,-24
    expect:
      format: csv
      rows: |
        position,outcome_status,outcome,follow_up_days,survival_event
        0,event,1,28,1
        1,no_event,0,29,1
        2,no_event,0,28,0
        3,censored,,27,0
        4,competing,0,5,0
        5,ended_in_window,,0,
        6,event,1,1,1
        7,unknown,,10,
        8,unknown,,,
        9,invalid,,,
  - name: an_early_end_can_be_a_competing_event
    model: int_outcomes
    given:
      - input: source('landed', 'study_settings')
        rows: [{horizon_days: 28, without_event: competing}]
      - input: ref('int_stays')
        rows:
          - {position: 0, had_event: 0, had_competing_event: false, days: 5}
          - {position: 1, had_event: 0, had_competing_event: false, days: 40}
    expect:
      rows:
        - {position: 0, outcome_status: competing, outcome: 0}
        - {position: 1, outcome_status: no_event, outcome: 0}
  - name: a_stay_is_pending_until_its_horizon_has_passed
    description: Also one that has had the event, or else the latest stays would count only if they died.
    model: int_outcomes
    given:
      - input: source('landed', 'study_settings')
        rows: [{horizon_days: 28, as_of_day: 100}]
      - input: ref('int_stays')
        rows:
          - {position: 0, zero_day: 72, had_event: 1, had_competing_event: false, days: 3}
          - {position: 1, zero_day: 73, had_event: 1, had_competing_event: false, days: 3}
    expect:
      rows:
        - {position: 0, outcome_status: event}
        - {position: 1, outcome_status: pending}
