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
  - name: bounds_and_ties_in_a_change_mean_and_sum
    description: A change needs two times, and turns a first reading's bound around.
    model: int_summaries
    given:
      - input: ref('int_derived_readings')
        rows: []
      - input: source('landed', 'study_fields')
        format: csv
        rows: |
          field_id,name,role,readings_of,take,direction
          0,lactate,marker,lactate,worst,high_is_bad
          1,lactate_change,marker,lactate,change,high_is_bad
          2,lactate_mean,marker,lactate,mean,high_is_bad
          3,lactate_sum,marker,lactate,sum,high_is_bad
      - input: ref('int_readings')
        format: csv
        rows: |
          stay_number,field_id,is_later,hours,value,qualifier
          1,0,false,9,2,
          1,0,false,1,4,>
          1,0,false,5,6,
          2,0,false,3,1,
          2,0,false,3,2,
    expect:
      format: csv
      rows: |
        stay_number,field_id,value,qualifier,n_readings
        1,0,6,,3
        1,1,-2,<,3
        1,2,4,>,3
        1,3,12,>,3
        2,0,2,,2
        2,2,1.5,,2
        2,3,3,,2
