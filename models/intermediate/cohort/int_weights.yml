models:
  - name: int_weights
    description: >
      One row per stay that is censored or has a known outcome. Censored stays are left out of the binary analyses, so
      each of the others also stands for a share of them.
    columns:
      - {name: position, data_type: integer, description: "The stay's place in the cohort, from 0, whatever the order of the file."}
      - {name: weight_group, data_type: varchar, description: See stays.}
      - {name: weight, data_type: double, description: The inverse of the chance of being followed until the outcome was known.}

unit_tests:
  - name: stays_that_were_followed_longer_stand_for_the_censored
    description: >
      Two of the four stays that outlast the first event are lost on day 5, so the other two count double. The event on
      day 5 comes before those losses, and the holdout has lost nobody.
    model: int_weights
    given:
      - input: source('frozen', 'recognised_stays')
        rows: []
      - input: ref('int_stays')
        format: csv
        rows: |
          position,is_named_holdout
          0,false
          1,false
          2,false
          3,false
          4,false
          5,true
          6,false
      - input: ref('int_outcomes')
        format: csv
        rows: |
          position,outcome_status,follow_up_days
          0,event,5
          1,censored,5
          2,censored,5
          3,event,9
          4,no_event,28
          5,no_event,28
          6,pending,2
    expect:
      format: csv
      rows: |
        position,weight_group,weight
        0,main,1
        1,main,
        2,main,
        3,main,2
        4,main,2
        5,holdout,1
