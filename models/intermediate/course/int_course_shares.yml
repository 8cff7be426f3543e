models:
  - name: int_course_shares
    description: One row per scored stay and anchor hour next to its last hour, with that anchor's share in its score.

unit_tests:
  - name: an_hour_between_two_anchors_blends_them
    model: int_course_shares
    given:
      - input: source('course', 'course_fits')
        rows: [{hour: 4}, {hour: 12}]
      - input: ref('int_course_stays')
        rows: [{last_hour: 1}, {last_hour: 4}, {last_hour: 10}, {last_hour: 12}, {last_hour: 20}, {last_hour: null}]
    expect:
      format: csv
      rows: |
        last_hour,hour,share
        1,4,1
        4,4,1
        10,4,0.25
        10,12,0.75
        12,12,1
        20,12,1
