models:
  - name: sepsis3
    description: "One row per stay with Sepsis-3. The grades are those of `sofa_at`."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    data_tests:
      - grain: {name: sepsis3_grain, arguments: {columns: [stay_id]}}
      - holds: {name: sepsis_has_a_sofa_of_2, arguments: {condition: sofa >= 2}}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: onset_at, data_type: timestamp, description: "The onset, which is the time of suspicion."}
      - {name: suspected_at, data_type: timestamp, description: The earlier of the antibiotic and the culture.}
      - {name: antibiotic_at, data_type: timestamp, description: The antibiotic's start.}
      - {name: culture_at, data_type: timestamp, description: When the culture was taken.}
      - {name: sofa_at, data_type: timestamp, description: "The first hour with a SOFA of 2 or more, from 48 hours before the suspicion to 24 hours after it."}
      - {name: respiration, data_type: integer, description: "The grade of the P/F ratio, from 0 to 4; NULL if not measured."}
      - {name: coagulation, data_type: integer, description: "The grade of the platelets, from 0 to 4; NULL if not measured."}
      - {name: liver, data_type: integer, description: "The grade of bilirubin, from 0 to 4; NULL if not measured."}
      - {name: cardiovascular, data_type: integer, description: "The grade of mean pressure and catecholamines, from 0 to 4; NULL if not measured."}
      - {name: cns, data_type: integer, description: "The grade of the Glasgow Coma Scale, from 0 to 4; NULL if not measured."}
      - {name: renal, data_type: integer, description: "The grade of creatinine and urine, from 0 to 4; NULL if not measured."}
      - {name: sofa, data_type: integer, description: The sum of the measured organs.}
      - {name: n_organs_measured, data_type: integer, description: How many of the six were measured.}
      - {name: has_shock, data_type: boolean, description: "Whether that window has a vasopressor and a lactate above 2 mmol/L; NULL if the records have no infusions or no lactate at all."}
      - {name: shock_at, data_type: timestamp, description: "When both had been seen, and no earlier than the onset."}

unit_tests:
  - name: shock_needs_a_vasopressor_and_lactate_in_the_window
    model: sepsis3
    given:
      - input: ref('int_sepsis_onsets')
        format: csv
        rows: |
          stay_id,patient_id,is_chosen,suspected_at,sofa_at
          shock,1,true,2030-01-03 00:00:00,2030-01-03 00:00:00
          inotrope,2,true,2030-01-03 00:00:00,2030-01-03 00:00:00
          lactate_of_2,3,true,2030-01-03 00:00:00,2030-01-03 00:00:00
          late,4,true,2030-01-03 00:00:00,2030-01-03 00:00:00
      - input: ref('int_infusions')
        format: csv
        rows: |
          stay_id,drug,started_at,ended_at
          shock,vasopressin,2030-01-03 05:00:00,2030-01-03 09:00:00
          inotrope,dobutamine,2030-01-03 05:00:00,2030-01-03 09:00:00
          lactate_of_2,norepinephrine,2030-01-03 05:00:00,2030-01-03 09:00:00
          late,norepinephrine,2030-01-04 00:01:00,2030-01-04 09:00:00
      - input: ref('core_record_readings')
        format: csv
        rows: |
          patient_id,concept,observed_at,value
          1,lactate,2030-01-01 00:00:00,2.1
          2,lactate,2030-01-03 00:00:00,4
          3,lactate,2030-01-03 00:00:00,2
          4,lactate,2030-01-03 00:00:00,4
      - input: ref('sofa_hourly')
        format: csv
        rows: |
          stay_id,ends_at
          shock,2030-01-03 00:00:00
          inotrope,2030-01-03 00:00:00
          lactate_of_2,2030-01-03 00:00:00
          late,2030-01-03 00:00:00
    expect:
      format: csv
      rows: |
        stay_id,has_shock,shock_at
        shock,true,2030-01-03 05:00:00
        inotrope,false,
        lactate_of_2,false,
        late,false,

  - name: shock_is_unknown_in_records_without_infusions
    model: sepsis3
    given:
      - input: ref('int_sepsis_onsets')
        rows: [{stay_id: a, patient_id: "1", is_chosen: true, sofa_at: "2030-01-03 00:00:00"}]
      - {input: ref('int_infusions'), rows: []}
      - {input: ref('core_record_readings'), rows: [{patient_id: "1", concept: lactate, value: 4}]}
      - {input: ref('sofa_hourly'), rows: [{stay_id: a, ends_at: "2030-01-03 00:00:00"}]}
    expect:
      rows: [{stay_id: a, has_shock: null}]
