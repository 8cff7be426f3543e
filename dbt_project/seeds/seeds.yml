seeds:
  - name: marker_catalogue
    description: One row per marker that sepsimart knows.
    config:
      column_types: {marker: string, label: string, unit: string, direction: string, plausible_low: double, plausible_high: double, normal_low: double, normal_high: double, take: string, name_is_reserved: boolean}
    columns:
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: label, data_type: varchar, description: Its name for people.}
      - {name: unit, data_type: varchar, description: Its canonical unit.}
      - {name: direction, data_type: varchar, description: "high_is_bad, low_is_bad or two_sided."}
      - {name: plausible_low, data_type: double, description: The lowest plausible value.}
      - {name: plausible_high, data_type: double, description: The highest plausible value.}
      - {name: normal_low, data_type: double, description: Where the normal range of a two-sided marker starts.}
      - {name: normal_high, data_type: double, description: Where it ends.}
      - {name: take, data_type: varchar, description: "How its readings are summarised, where `measurements.take` would make no sense."}
      - {name: name_is_reserved, data_type: boolean, description: "Whether its name always means this marker. Otherwise a study that gives a `direction` defines its own. False for each marker that is added, since studies may use its name already."}
  - name: marker_units
    description: One row per marker and unit. Canonical = (value − subtract_first) × multiply_by ÷ divide_by.
    config:
      column_types: {marker: string, unit: string, multiply_by: double, divide_by: double, subtract_first: double, bare_unit: string, is_rare: boolean}
    columns:
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: unit, data_type: varchar, description: The unit.}
      - {name: multiply_by, data_type: double, description: See the formula.}
      - {name: divide_by, data_type: double, description: See the formula.}
      - {name: subtract_first, data_type: double, description: See the formula.}
      - {name: bare_unit, data_type: varchar, description: "Its ambiguous short form, accepted only where the study declares this unit."}
      - {name: is_rare, data_type: boolean, description: Whether a study that names no unit cannot mean this one.}
  - name: unit_spellings
    description: "One row per usual way to write a unit, which `sepsimart init` looks for in columns' names."
    config:
      column_types: {unit: string, spelling: string}
    columns:
      - {name: unit, data_type: varchar, description: The unit.}
      - {name: spelling, data_type: varchar, description: Another way to write it.}
  - name: marker_derivations
    description: One row per marker that can be derived.
    config:
      column_types: {marker: string, first_input: string, second_input: string, max_gap_hours: double}
    columns:
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: first_input, data_type: varchar, description: "The numerator, or the systolic pressure."}
      - {name: second_input, data_type: varchar, description: "The denominator, or the diastolic pressure."}
      - {name: max_gap_hours, data_type: double, description: How long before the first input the second may have been read.}
  - name: reasons
    description: One row per fate of a row or cell.
    config:
      meta: {published: true}
      column_types: {reason: string, description: string, is_fault: boolean}
    columns:
      - {name: reason, data_type: varchar, description: Its code.}
      - {name: description, data_type: varchar, description: The same in words.}
      - {name: is_fault, data_type: boolean, description: Whether it counts against the input gate.}
  - name: analysis_sets
    description: One row per analysis set.
    config:
      column_types: {analysis_set: string, description: string}
    columns:
      - {name: analysis_set, data_type: varchar, description: The set.}
      - {name: description, data_type: varchar, description: Who is in it.}
