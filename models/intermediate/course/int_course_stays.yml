models:
  - name: int_course_stays
    description: One row per stay, with how long it was at risk. Empty without the analysis course.
    config: {meta: {read_by_python: true}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: position, data_type: integer, description: See int_stays.}
      - {name: last_hour, data_type: integer, description: See course_stays.}
      - {name: is_open, data_type: boolean, description: See course_stays.}
      - {name: end_hours, data_type: double, description: See course_stays.}
      - {name: ending, data_type: varchar, description: See course_stays.}
      - {name: early_outcome, data_type: integer, description: The outcome of a stay that ended inside the window.}
      - {name: in_course, data_type: boolean, description: Whether its follow-up can be used to fit or evaluate the score.}

unit_tests:
  - name: a_stay_is_at_risk_until_it_ends_and_an_open_one_until_its_latest_news
    model: int_course_stays
    given:
      - input: source('landed', 'study_settings')
        rows: [{runs_course: true, window_from: 0, window_to: 48, without_event: censored}]
      - input: ref('core_stays')
        rows: [{stay_id: a}, {stay_id: b}, {stay_id: c}, {stay_id: d}, {stay_id: e}, {stay_id: f}, {stay_id: g}]
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_id,position,had_event,had_competing_event,hours
          a,0,1,false,
          b,1,1,false,20.5
          c,2,1,false,0.5
          d,3,0,true,30
          e,4,0,false,9.5
          f,5,,false,
          g,6,0,false,0
      - input: ref('int_outcomes')
        format: csv
        rows: |
          position,outcome_status,outcome
          0,event,1
          1,ended_in_window,
          2,ended_in_window,
          3,ended_in_window,
          4,pending,
          5,unknown,
          6,pending,
      - input: ref('core_observations')
        rows: [{stay_id: a, hours: 3}, {stay_id: b, hours: 25}, {stay_id: e, hours: 9.2}, {stay_id: f, hours: 8.7}, {stay_id: g, hours: 8}]
    expect:
      format: csv
      rows: |
        stay_id,last_hour,is_open,early_outcome,in_course
        a,48,false,,true
        b,20,false,1,true
        c,,false,1,false
        d,30,false,0,true
        e,9,true,,false
        f,9,true,,false
        g,9,true,,false

  - name: a_stay_is_open_only_if_it_was_seen_lately_and_a_date_does_not_put_it_in_the_future
    model: int_course_stays
    given:
      - input: source('landed', 'study_settings')
        rows: [{runs_course: true, window_from: 0, window_to: 48}]
      - input: ref('core_stays')
        rows: [{stay_id: lost}, {stay_id: new}, {stay_id: long}, {stay_id: survivor}, {stay_id: today}]
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_id,position,had_event,had_competing_event,zero_day,hours
          lost,0,0,false,10,72
          new,1,0,false,99,24
          long,2,0,false,70,720
          survivor,3,0,false,10,720
          today,4,0,false,100,0
      - input: ref('int_outcomes')
        format: csv
        rows: |
          position,outcome_status,outcome
          0,censored,
          1,ended_in_window,
          2,no_event,0
          3,no_event,0
          4,ended_in_window,
      - input: ref('core_observations')
        rows: [{stay_id: new, hours: 6.5}, {stay_id: today, hours: 1.5}]
    expect:
      format: csv
      rows: |
        stay_id,last_hour,is_open
        lost,48,false
        new,7,true
        long,48,true
        survivor,48,false
        today,2,true
