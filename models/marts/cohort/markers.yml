models:
  - name: markers
    description: "One row per marker of the panel, with the study's overrides."
    config: {meta: {published: true}}
    columns:
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: label, data_type: varchar, description: Its name for people.}
      - {name: unit, data_type: varchar, description: Its canonical unit.}
      - {name: direction, data_type: varchar, description: "high_is_bad, low_is_bad or two_sided."}
      - {name: plausible_low, data_type: double, description: The lowest plausible value.}
      - {name: plausible_high, data_type: double, description: The highest plausible value.}
      - {name: normal_low, data_type: double, description: Where the normal range of a two-sided marker starts.}
      - {name: normal_high, data_type: double, description: Where it ends.}
      - {name: take, data_type: varchar, description: "Which reading becomes the stay's value: worst, first, last or median."}
      - {name: is_derived, data_type: boolean, description: Whether it is computed from two other markers.}
