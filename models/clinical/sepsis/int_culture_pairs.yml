models:
  - name: int_culture_pairs
    description: "One row per patient and start of an antibiotic that a culture pairs with: once among all cultures, and once among body fluids."

unit_tests:
  - name: a_culture_pairs_from_72_hours_before_to_24_after
    model: int_culture_pairs
    given:
      - input: ref('int_antibiotics')
        format: csv
        rows: |
          patient_id,started_at
          before,2030-01-05 12:00:00
          too_early,2030-01-05 12:00:00
          after,2030-01-05 12:00:00
          too_late,2030-01-05 12:00:00
          same_time,2030-01-05 12:00:00
          both,2030-01-05 12:00:00
          date_only,2030-01-05 12:00:00
          next_date,2030-01-05 12:00:00
      - input: ref('int_cultures')
        format: csv
        rows: |
          patient_id,taken_at,has_time,is_body_fluid
          before,2030-01-02 12:00:00,true,false
          too_early,2030-01-02 11:59:00,true,false
          after,2030-01-06 12:00:00,true,false
          too_late,2030-01-06 12:01:00,true,false
          same_time,2030-01-05 12:00:00,true,false
          both,2030-01-04 12:00:00,true,false
          both,2030-01-05 13:00:00,true,true
          date_only,2030-01-02 00:00:00,false,false
          next_date,2030-01-06 00:00:00,false,false
    expect:
      format: csv
      rows: |
        patient_id,body_fluids_only,culture_at,suspected_at
        before,false,2030-01-02 12:00:00,2030-01-02 12:00:00
        after,false,2030-01-06 12:00:00,2030-01-05 12:00:00
        both,false,2030-01-04 12:00:00,2030-01-04 12:00:00
        both,true,2030-01-05 13:00:00,2030-01-05 12:00:00
        date_only,false,2030-01-02 00:00:00,2030-01-02 00:00:00
        next_date,false,2030-01-06 00:00:00,2030-01-05 12:00:00
