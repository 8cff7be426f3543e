sources:
  - name: shaped
    schema: "{{ target.schema }}"
    tables:
      - name: shaped_model
        description: One row, for the final fit of bei_shaped. With shaped_curves it is all that scoring needs.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: baseline, data_type: double, description: The log-odds of a stay whose every marker contributes 0.}
          - {name: effective_parameters, data_type: double, description: How many parameters the penalties left free.}
      - name: shaped_curves
        description: >
          One row per marker and knot of bei_shaped, at most 64 to a marker. A curve is straight between its knots
          and level beyond the first and the last. A missing value contributes 0.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker.}
          - {name: knot, data_type: integer, description: "The knot's number, from 1 at the lowest value."}
          - {name: value, data_type: double, description: "Where the knot is, in the marker's canonical unit: a rounded quantile of at least 10 patients."}
          - {name: contribution, data_type: double, description: The log-odds that this value adds. A curve averages about 0 over its training stays.}
          - {name: n_stays, data_type: bigint, description: The training stays that the knot stands for.}
      - name: shaped_markers
        description: One row per marker of the panel, with its part in bei_shaped.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker.}
          - {name: importance, data_type: double, description: "Its mean absolute contribution over the training stays, in log-odds."}
          - {name: n_observed, data_type: bigint, description: Training stays that have the marker.}
          - {name: note, data_type: varchar, description: Why it has no curve and so always contributes 0; NULL where it has one.}
