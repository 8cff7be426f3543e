models:
  - name: definition_differences
    description: "One row per rule in which `published` departs from `mimic_code`: what changing that rule alone does to mimic_code's results. The last row changes all of them. The counts of sepsis are NULL if the records have no antibiotics or no cultures."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: position, data_type: integer, description: Its place in the list.}
      - {name: rule, data_type: varchar, description: Its name; published for all rules together.}
      - {name: mimic_code, data_type: varchar, description: What mimic_code does.}
      - {name: published, data_type: varchar, description: What published does.}
      - {name: n_stays, data_type: bigint, description: All stays of the source.}
      - {name: n_hourly_changed, data_type: bigint, description: Stays in which the SOFA of some hour changes.}
      - {name: n_first_day_changed, data_type: bigint, description: Stays whose first-day SOFA changes.}
      - {name: n_sepsis, data_type: bigint, description: Septic stays with the rule changed.}
      - {name: n_sepsis_gained, data_type: bigint, description: Stays that become septic.}
      - {name: n_sepsis_lost, data_type: bigint, description: Stays that are no longer septic.}
      - {name: n_onset_moved, data_type: bigint, description: Stays that remain septic with another onset.}

unit_tests:
  - name: a_rule_is_counted_against_mimic_code
    model: definition_differences
    given:
      - input: ref('int_sofa_hours')
        format: csv
        rows: |
          stay_id,sofa_mimic_code,sofa_labs_of_patient
          a,1,2
          a,1,3
          b,2,2
      - input: ref('int_sofa_first_days')
        format: csv
        rows: |
          definitions,stay_id,sofa
          mimic_code,a,2
          mimic_code,b,2
          mimic_code,c,2
          mimic_code,d,2
          labs_of_patient,a,3
          labs_of_patient,b,3
          labs_of_patient,c,3
          labs_of_patient,d,2
      - input: ref('int_sepsis_onsets')
        format: csv
        rows: |
          definitions,stay_id,suspected_at
          mimic_code,b,2030-01-01 01:00:00
          mimic_code,c,2030-01-01 01:00:00
          labs_of_patient,a,2030-01-01 01:00:00
          labs_of_patient,c,2030-01-01 02:00:00
          labs_of_patient,d,2030-01-01 01:00:00
      - input: ref('int_antibiotics')
        format: csv
        rows: |
          patient_id
          1
      - input: ref('int_cultures')
        format: csv
        rows: |
          patient_id
          1
      - input: ref('definition_rules')
        format: csv
        rows: |
          position,rule
          1,labs_of_patient
    expect:
      format: csv
      rows: |
        rule,n_stays,n_hourly_changed,n_first_day_changed,n_sepsis,n_sepsis_gained,n_sepsis_lost,n_onset_moved
        labs_of_patient,4,1,3,3,2,1,1
