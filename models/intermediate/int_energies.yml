models:
  - name: int_energies
    description: One row per covered stay and observed marker.
    columns:
      - {name: stay_id, data_type: varchar, description: The stay.}
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: value, data_type: double, description: The number in the canonical unit.}
      - {name: weight, data_type: double, description: Its entropy weight.}
      - {name: equal_weight, data_type: double, description: Its equal weight.}
      - {name: mean_energy, data_type: double, description: Its mean energy in training.}
      - {name: energy, data_type: double, description: From 0 (failed) to 1 (intact); NULL for a marker that was constant in training.}

unit_tests:
  - name: energy_falls_from_one_to_zero_as_a_marker_worsens
    model: int_energies
    given:
      - input: ref('int_analysis_sets')
        rows: [{stay_id: a, in_scored: true}, {stay_id: b, in_scored: true}, {stay_id: uncovered, in_scored: false}]
      - input: ref('markers')
        format: csv
        rows: |
          marker,direction,normal_low,normal_high
          lactate,high_is_bad,,
          gcs,low_is_bad,,
          sodium,two_sided,135,145
          constant,high_is_bad,,
      - input: source('index', 'marker_weights')
        format: csv
        rows: |
          marker,is_logged,scale_low,scale_high
          lactate,true,0,4
          gcs,false,3,15
          sodium,false,0,20
          constant,false,,
      - input: ref('marker_values')
        format: csv
        rows: |
          stay_id,marker,value
          a,lactate,9
          a,gcs,6
          a,sodium,130
          a,constant,1
          b,sodium,140
          b,gcs,2
          uncovered,gcs,15
    expect:
      format: csv
      rows: |
        stay_id,marker,energy
        a,lactate,0.75
        a,gcs,0.25
        a,sodium,0.75
        a,constant,
        b,sodium,1
        b,gcs,0
