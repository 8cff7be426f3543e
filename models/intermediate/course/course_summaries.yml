models:
  - name: course_summaries
    description: One row per stay and variable with a reading before the stay's last hour, as course sees it then.
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: variable, data_type: varchar, description: The marker or covariate.}
      - {name: n_readings, data_type: bigint, description: Its readings.}
      - {name: level, data_type: varchar, description: A category's level.}
      - {name: first_reading, data_type: double, description: "The earliest reading, and of several at that time the lowest."}
      - {name: last_reading, data_type: double, description: "The latest reading, and of several at that time the highest."}
      - {name: lowest, data_type: double, description: The lowest reading.}
      - {name: highest, data_type: double, description: The highest reading.}
      - {name: first_hour, data_type: double, description: The time of the earliest reading.}
      - {name: recent, data_type: double, description: The mean in which a reading that is 12 hours older counts 1/e as much.}
      - {name: readings_per_hour, data_type: double, description: Since the window opened.}
      - {name: total, data_type: double, description: "The sum of the readings, per hour since the window opened."}
      - {name: recent_total, data_type: double, description: "The same, with the weights of the recent mean."}

unit_tests:
  - name: summaries_order_the_readings_by_time_and_then_by_size
    model: course_summaries
    given:
      - input: source('landed', 'study_settings')
        rows: [{window_from: -2}]
      - input: ref('int_course_readings')
        format: csv
        rows: |
          stay_id,variable,last_hour,hours,value
          a,urine,8,1,30
          a,urine,8,1,20
          a,urine,8,3,5
          a,urine,8,7,40
          a,urine,8,7,25
    expect:
      rows: [{first_reading: 20, last_reading: 40, lowest: 5, highest: 40, first_hour: 1, readings_per_hour: 0.5, total: 12}]
