models:
  - name: int_record_outcomes
    description: "One row per stay, with the outcome that the study derives or maps. See core_outcomes."
    columns:
      - {name: stay_id, data_type: varchar, description: The stay in intensive care.}
      - {name: event, data_type: varchar, description: See core_outcomes.}
      - {name: status, data_type: varchar, description: See core_outcomes.}
      - {name: days, data_type: double, description: See core_outcomes.}
      - {name: hours, data_type: double, description: Hours since time zero.}

unit_tests:
  - name: death_is_followed_from_the_last_discharge_until_as_of
    model: int_record_outcomes
    given:
      - input: source('landed', 'study_settings')
        rows: [{derived_outcome: death, days_followed: 30, as_of_day: 20148, has_last_contact: false}] # 1 March 2025
      - input: ref('stg_records__stays')
        format: csv
        rows: |
          stay_id,left_hospital_at,last_discharge_at,died_at
          dead,2025-01-05 10:00:00,2025-01-05 10:00:00,2025-01-20 00:00:00
          home,2025-01-05 10:00:00,2025-01-11 12:00:00,
          recent,2025-02-20 10:00:00,2025-02-20 10:00:00,
          still_in,,2023-01-01 10:00:00,
      - input: ref('int_record_stays')
        format: csv
        rows: |
          stay_id,time_zero
          dead,2025-01-01 12:00:00
          home,2025-01-01 12:00:00
          recent,2025-01-01 12:00:00
          still_in,2025-01-01 12:00:00
      - {input: "ref('sepsis3')", rows: []}
      - {input: "ref('stg_files__stays')", rows: []}
    expect:
      format: csv
      rows: |
        stay_id,status,days,hours
        dead,event,19,456
        home,no_event,40,960
        recent,no_event,59,1416
        still_in,no_event,59,1416

  - name: leaving_or_dying_competes_with_sepsis
    model: int_record_outcomes
    given:
      - input: source('landed', 'study_settings')
        rows: [{derived_outcome: sepsis3}]
      - input: ref('stg_records__stays')
        format: csv
        rows: |
          stay_id,discharged_at,died_at
          before,2025-01-05 12:00:00,
          during,2025-01-05 12:00:00,
          after,2025-01-05 12:00:00,
          dead,2025-01-02 15:00:00,2025-01-02 11:00:00
          still_in,,
      - input: ref('int_record_stays')
        format: csv
        rows: |
          stay_id,time_zero
          before,2025-01-01 12:00:00
          during,2025-01-01 12:00:00
          after,2025-01-01 12:00:00
          dead,2025-01-01 12:00:00
          still_in,2025-01-01 12:00:00
      - input: ref('sepsis3')
        format: csv
        rows: |
          stay_id,onset_at
          before,2024-12-31 12:00:00
          during,2025-01-03 00:00:00
          after,2025-01-06 12:00:00
      - {input: "ref('stg_files__stays')", rows: []}
    expect:
      format: csv
      rows: |
        stay_id,status,days,hours
        before,event,0,-24
        during,event,2,36
        after,competing,4,96
        dead,competing,1,23
        still_in,unknown,,
