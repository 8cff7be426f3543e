models:
  - name: markers
    description: "One row per marker of the panel, with the study's overrides."
    config: {meta: {published: true}}
    columns:
      - {name: marker, data_type: varchar, description: The marker.}
      - {name: label, data_type: varchar, description: Its name for people.}
      - {name: unit, data_type: varchar, description: Its canonical unit.}
      - {name: direction, data_type: varchar, description: "high_is_bad, low_is_bad or two_sided."}
      - {name: plausible_low, data_type: double, description: The lowest plausible reading.}
      - {name: plausible_high, data_type: double, description: The highest plausible reading.}
      - {name: normal_low, data_type: double, description: Where the normal range of a two-sided marker starts.}
      - {name: normal_high, data_type: double, description: Where it ends.}
      - {name: take, data_type: varchar, description: "How the readings become the stay's value: worst, first, last, median, mean, sum or change."}
      - {name: is_derived, data_type: boolean, description: Whether it is computed from two other markers.}
      - {name: catalogue_marker, data_type: varchar, description: "The catalogue's marker that it is; NULL for a study's own, and in a warehouse from before version 0.4."}
