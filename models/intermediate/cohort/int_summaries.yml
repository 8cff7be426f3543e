models:
  - name: int_summaries
    description: "One row per stay of the source, variable and window: the value that its readings give."
    columns:
      - {name: stay_number, data_type: integer, description: "See int_source_stays."}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}
      - {name: n_readings, data_type: bigint, description: Usable readings that it was taken from.}

unit_tests:
  - name: each_summary_of_the_same_readings
    model: int_summaries
    given:
      - input: source('landed', 'study_fields')
        format: csv
        rows: |
          field_id,name,readings_of,role,take,direction,normal_low,normal_high
          0,sodium,sodium,marker,worst,two_sided,135,145
          1,highest,sodium,marker,worst,high_is_bad,,
          2,first,sodium,marker,first,two_sided,135,145
          3,last,sodium,marker,last,two_sided,135,145
          4,median,sodium,marker,median,two_sided,135,145
          5,mean,sodium,marker,mean,two_sided,135,145
          6,change,sodium,marker,change,high_is_bad,,
      - input: ref('int_derived_readings')
        rows: []
      - input: ref('int_readings')
        format: csv
        rows: |
          stay_number,field_id,is_later,hours,value
          1,0,false,1,140
          1,0,false,2,150
          1,0,false,3,128
          1,0,false,4,144
    expect:
      format: csv
      rows: |
        field_id,value,n_readings
        0,128,4
        1,150,4
        2,140,4
        3,144,4
        4,142,4
        5,140.5,4
        6,4,4
