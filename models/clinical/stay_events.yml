models:
  - name: stay_events
    description: "One row per stay and event on its timeline, from 3 days before it to 6 days after it."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: kind, data_type: varchar, description: "stay, culture, antibiotic, infusion or lactate."}
      - {name: name, data_type: varchar, description: The specimen or the drug.}
      - {name: started_at, data_type: timestamp, description: Its time or start.}
      - {name: ended_at, data_type: timestamp, description: "Its end, where it has one."}
      - {name: value, data_type: double, description: "A lactate in mmol/L, an infusion's highest rate, or 1 for a positive culture and 0 for a negative one."}

unit_tests:
  - name: a_timeline_has_the_events_that_can_count_and_whole_runs_of_a_drug
    model: stay_events
    given:
      - input: ref('int_stay_spans')
        format: csv
        rows: |
          stay_id,patient_id,admitted_at,charted_from,charted_to
          a,1,2030-01-05 00:00:00,2030-01-05 01:00:00,2030-01-06 00:00:00
      - input: source('landed', 'study_settings')
        format: csv
        rows: |
          definitions
          published
      - input: ref('int_cultures')
        format: csv
        rows: |
          patient_id,specimen,taken_at,is_body_fluid
          1,too early,2030-01-01 23:00:00,true
          1,blood,2030-01-02 00:00:00,true
          1,swab,2030-01-05 00:00:00,false
      - {input: "ref('int_antibiotics')", rows: []}
      - {input: "ref('core_record_readings')", rows: []}
      - input: ref('int_infusions')
        format: csv
        rows: |
          stay_id,drug,run_started_at,ended_at,rate
          a,dopamine,2030-01-05 02:00:00,2030-01-05 03:00:00,8
          a,dopamine,2030-01-05 02:00:00,2030-01-05 04:00:00,5
    expect:
      format: csv
      rows: |
        kind,name,started_at,ended_at,value
        culture,blood,2030-01-02 00:00:00,,
        infusion,dopamine,2030-01-05 02:00:00,2030-01-05 04:00:00,8
        stay,stay,2030-01-05 00:00:00,,
