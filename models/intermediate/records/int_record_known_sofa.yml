models:
  - name: int_record_known_sofa
    description: >
      One row per stay and hour with a reading, with SOFA from what had been charted by the hour's end. Predictions take
      these, since an hour of sofa_hourly can depend on later charting. Empty unless a variable or `course` needs it.
    config:
      meta: {needs_records: true, read_by_python: true}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: ends_at, data_type: timestamp, description: The end of the hour.}
      - {name: respiration, data_type: integer, description: Its worst grade of 24 hours; NULL if unmeasured.}
      - {name: coagulation, data_type: integer, description: Its worst grade of 24 hours; NULL if unmeasured.}
      - {name: liver, data_type: integer, description: Its worst grade of 24 hours; NULL if unmeasured.}
      - {name: cardiovascular, data_type: integer, description: Its worst grade of 24 hours; NULL if unmeasured.}
      - {name: cns, data_type: integer, description: Its worst grade of 24 hours; NULL if unmeasured.}
      - {name: renal, data_type: integer, description: Its worst grade of 24 hours; NULL if unmeasured.}
      - {name: sofa, data_type: integer, description: Their sum.}

unit_tests:
  - name: a_grade_counts_from_when_it_could_be_known
    model: int_record_known_sofa
    given:
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,admitted_at
          a,2030-01-01 00:00:00
      - input: source('landed', 'study_settings')
        format: csv
        rows: |
          definitions,runs_course
          published,true
      - {input: "source('landed', 'study_fields')", rows: []}
      - input: ref('int_support_states')
        format: csv
        rows: |
          stay_id,any_device,observed_at,support
          a,true,2030-01-01 02:30:00,invasive
      - {input: "ref('core_record_treatments')", rows: []}
      - input: ref('int_gas_grades')
        format: csv
        rows: |
          stay_id,observed_at,pf_ratio
          a,2030-01-01 02:00:00,150
          a,2030-01-01 04:00:00,150
          a,2030-01-01 17:00:00,90
      - input: ref('core_record_readings')
        format: csv
        rows: |
          stay_id,concept,observed_at
          a,heart_rate,2030-01-01 01:00:00
      - {input: "ref('int_lab_grades')", rows: []}
      - input: ref('int_pressure_grades')
        format: csv
        rows: |
          stay_id,observed_at,grade
          a,2030-01-01 00:00:00,0
      - {input: "ref('int_coma_grades')", rows: []}
      - {input: "ref('int_urine_rates')", rows: []}
      - input: ref('int_infusions')
        format: csv
        rows: |
          stay_id,started_at,run_started_at,ended_at,grade,ran_an_hour
          a,2030-01-01 00:30:00,2030-01-01 00:30:00,2030-01-01 01:40:00,3,true
          a,2030-01-01 03:30:00,2030-01-01 03:30:00,2030-01-01 04:10:00,4,false
    expect:
      format: csv
      rows: |
        ends_at,respiration,cardiovascular,sofa
        2030-01-01 00:00:00,,0,0
        2030-01-01 01:00:00,,0,0
        2030-01-01 02:00:00,2,3,5
        2030-01-01 04:00:00,3,3,6
        2030-01-01 17:00:00,3,3,6
