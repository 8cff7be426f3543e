models:
  - name: pf_ratios
    description: "One row per stay and arterial blood gas that has an FiO2, from a day before the stay."
    config:
      meta: {published: true, needs_records: true}
      contract: {enforced: "{{ (target.type != 'spark') | as_bool }}"}
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: observed_at, data_type: timestamp, description: When the gas was taken.}
      - {name: pao2, data_type: double, description: PaO2 in mmHg.}
      - {name: fio2, data_type: double, description: FiO2 as a fraction.}
      - {name: pf_ratio, data_type: double, description: "Their ratio, in mmHg."}
      - {name: is_ventilated, data_type: boolean, description: Whether it was taken under the support that grades 3 and 4 need.}

unit_tests:
  - name: a_gas_is_ventilated_as_the_definitions_have_it
    model: pf_ratios
    given:
      - input: ref('int_gas_grades')
        format: csv
        rows: |
          stay_id,is_ventilated,is_ventilated_published
          a,false,true
      - input: source('landed', 'study_settings')
        format: csv
        rows: |
          definitions
          published
    expect:
      format: csv
      rows: |
        stay_id,is_ventilated
        a,true
