models:
  - name: suspected_infections
    description: "One row per order of an antibiotic, with the culture that makes it a suspected infection, if there is one."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: patient_id, data_type: varchar, description: The person.}
      - {name: order_number, data_type: integer, description: "Its place among the patient's antibiotics, from 1."}
      - {name: stay_id, data_type: varchar, description: The stay during which it started; NULL outside the ICU.}
      - {name: antibiotic, data_type: varchar, description: The drug.}
      - {name: antibiotic_at, data_type: timestamp, description: Its start.}
      - {name: culture_at, data_type: timestamp, description: When the culture was taken; NULL where none pairs with it.}
      - {name: suspected_at, data_type: timestamp, description: The earlier of the two; NULL where no culture pairs with it.}
      - {name: specimen, data_type: varchar, description: The culture's type.}
      - {name: is_positive, data_type: boolean, description: Whether an organism grew.}

unit_tests:
  - name: each_antibiotic_of_the_definitions_is_numbered_placed_and_paired
    model: suspected_infections
    given:
      - input: ref('int_antibiotics')
        format: csv
        rows: |
          patient_id,admission_id,drug,started_at,in_mimic_code,in_published
          1,x,cefepime,2030-01-01 09:00:00,true,true
          1,x,mupirocin,2030-01-01 02:00:00,true,false
          1,x,ertapenem,2030-01-01 01:00:00,false,true
      - input: ref('int_antibiotic_stays')
        format: csv
        rows: |
          patient_id,admission_id,antibiotic_at,stay_id,admitted_at,is_in_stay
          1,x,2030-01-01 01:00:00,a,2030-01-01 03:00:00,false
          1,x,2030-01-01 09:00:00,a,2030-01-01 03:00:00,true
      - input: ref('int_culture_pairs')
        format: csv
        rows: |
          patient_id,antibiotic_at,body_fluids_only,specimen,suspected_at
          1,2030-01-01 01:00:00,false,swab,2030-01-01 00:00:00
          1,2030-01-01 09:00:00,false,swab,2030-01-01 00:00:00
          1,2030-01-01 09:00:00,true,blood,2030-01-01 05:00:00
      - input: source('landed', 'study_settings')
        format: csv
        rows: |
          definitions
          published
    expect:
      format: csv
      rows: |
        order_number,antibiotic,stay_id,specimen,suspected_at
        1,ertapenem,,,
        2,cefepime,a,blood,2030-01-01 05:00:00
