models:
  - name: int_readings
    description: "One row per observation that lies in a window, or has no time."
    columns:
      - {name: source, data_type: varchar, description: stays or measurements.}
      - {name: file_number, data_type: integer, description: See raw_files.}
      - {name: row_number, data_type: bigint, description: The row as an editor or spreadsheet numbers it.}
      - {name: stay_number, data_type: integer, description: See int_source_stays.}
      - {name: field_id, data_type: integer, description: See study_fields.}
      - {name: is_later, data_type: boolean, description: Whether it belongs to the later time of kinetics.}
      - {name: hours, data_type: double, description: Hours since time zero; NULL for a column of the stays.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: qualifier, data_type: varchar, description: "<, <=, > or >= where the value is a bound."}
      - {name: level, data_type: varchar, description: "A category's level, in lower case."}

unit_tests:
  - name: a_window_holds_its_first_hour_and_not_its_last
    model: int_readings
    given:
      - input: source('landed', 'study_settings')
        rows: [{window_from: -6, window_to: 24, later_from: 48, later_to: 72}]
      - input: source('landed', 'study_fields')
        rows: [{field_id: 0, name: sofa, role: marker}, {field_id: 1, name: sofa, role: comparator}]
      - input: ref('int_source_stays')
        rows: [{stay_id: a, stay_number: 1}]
      - input: ref('core_observations')
        format: csv
        rows: |
          stay_id,concept,hours,is_later
          a,sofa,-6.5,false
          a,sofa,-6,false
          a,sofa,23.5,false
          a,sofa,24,false
          a,sofa,48,false
          a,sofa,72,false
          a,comparator:sofa,,false
          a,unmapped,1,false
          unknown,sofa,1,false
    expect:
      format: csv
      rows: |
        field_id,hours,is_later
        0,-6,false
        0,23.5,false
        0,48,true
        1,,false
