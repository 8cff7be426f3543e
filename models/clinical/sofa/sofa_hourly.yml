models:
  - name: sofa_hourly
    description: "One row per stay and hour. Each grade is the worst of the 24 hours up to `ends_at`."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    data_tests:
      - holds: {name: hourly_sofa_is_in_range, arguments: {condition: sofa between 0 and 4 * n_organs_measured}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: hour, data_type: integer, description: "The hour, from 0 at the first heart rate."}
      - {name: ends_at, data_type: timestamp, description: The whole hour at which it ends.}
      - {name: respiration, data_type: integer, description: "The grade of the P/F ratio, from 0 to 4; NULL if not measured."}
      - {name: coagulation, data_type: integer, description: "The grade of the platelets, from 0 to 4; NULL if not measured."}
      - {name: liver, data_type: integer, description: "The grade of bilirubin, from 0 to 4; NULL if not measured."}
      - {name: cardiovascular, data_type: integer, description: "The grade of mean pressure and catecholamines, from 0 to 4; NULL if not measured."}
      - {name: cns, data_type: integer, description: "The grade of the Glasgow Coma Scale, from 0 to 4; NULL if not measured."}
      - {name: renal, data_type: integer, description: "The grade of creatinine and urine, from 0 to 4; NULL if not measured."}
      - {name: sofa, data_type: integer, description: The sum of the measured organs.}
      - {name: n_organs_measured, data_type: integer, description: How many of the six were measured.}

unit_tests:
  - name: an_unmeasured_organ_stays_empty
    model: sofa_hourly
    given:
      - input: ref('int_sofa_hours')
        format: csv
        rows: |
          stay_id,hour,clock_hour,liver,liver_published,cns
          a,0,525984,1,2,0
      - input: source('landed', 'study_settings')
        rows: [{definitions: published}]
    expect:
      format: csv
      rows: |
        ends_at,liver,cns,renal,sofa,n_organs_measured
        2030-01-02 00:00:00,2,0,,2,2
