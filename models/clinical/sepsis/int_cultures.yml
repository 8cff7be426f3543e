models:
  - name: int_cultures
    description: "One row per culture, with whether it is more than a screening swab or serology."

unit_tests:
  - name: screening_and_serology_are_no_body_fluid_cultures
    model: int_cultures
    given:
      - input: ref('core_record_cultures')
        format: csv
        rows: |
          culture_id,specimen
          1,BLOOD CULTURE
          2,MRSA SCREEN
          3,SEROLOGY/BLOOD
          4,
      - input: ref('screening_specimens')
        format: csv
        rows: |
          name_part
          screen
          serology
    expect:
      format: csv
      rows: |
        culture_id,is_body_fluid
        1,true
        2,false
        3,false
        4,true
