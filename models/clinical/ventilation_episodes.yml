models:
  - name: ventilation_episodes
    description: "One row per episode of one kind of respiratory support."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: support, data_type: varchar, description: "invasive, noninvasive, tracheostomy, high_flow, oxygen or unsupported."}
      - {name: started_at, data_type: timestamp, description: Its start.}
      - {name: ended_at, data_type: timestamp, description: Its end.}

unit_tests:
  - name: mimic_code_sees_a_device_only_with_a_flow
    model: ventilation_episodes
    given:
      - input: ref('int_support_episodes')
        format: csv
        rows: |
          stay_id,any_device,support
          a,true,invasive
          a,false,oxygen
      - input: source('landed', 'study_settings')
        format: csv
        rows: |
          definitions
          mimic_code
    expect:
      format: csv
      rows: |
        stay_id,support
        a,oxygen
