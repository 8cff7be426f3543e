sources:
  - name: index
    schema: "{{ target.schema }}"
    tables:
      - name: marker_weights
        description: One row per marker of the index, with everything that scoring needs from the final fit.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: marker, data_type: varchar, description: The marker.}
          - {name: weight, data_type: double, description: Its entropy weight. The weights sum to 1.}
          - {name: information_gain_bits, data_type: double, description: What its fifth of energy tells about the outcome.}
          - {name: mutual_information_nats, data_type: double, description: The same quantity in nats.}
          - {name: spearman_rho, data_type: double, description: Rank correlation of energy with the outcome; normally negative.}
          - {name: n_observed, data_type: bigint, description: Training stays that have the marker.}
          - {name: direction_agrees, data_type: boolean, description: False where the marker runs against its declared direction.}
          - {name: equal_weight, data_type: double, description: Its weight in bei_equal.}
          - {name: is_logged, data_type: boolean, description: Whether log10(x + 1) is taken before scaling.}
          - {name: scale_low, data_type: double, description: The transformed value that is scaled to 0.}
          - {name: scale_high, data_type: double, description: The transformed value that is scaled to 1.}
          - {name: mean_energy, data_type: double, description: Mean energy of the training stays.}
          - {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: energy_tiers
        description: One row per energy tier. The tiers are thirds of the training stays' index.
        config: {meta: {published: true, parameters: true}}
        columns:
          - {name: energy_tier, data_type: varchar, description: "very_low, at_risk or sufficient."}
          - {name: bei_above, data_type: double, description: The tier starts above this index; NULL for the first.}
          - {name: bei_up_to, data_type: double, description: The highest index in the tier; NULL for the last.}
      - name: index_validation
        description: One row per stay of the index set, under a fit that did not see it (the first repetition's).
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: validation, data_type: varchar, description: "cv, holdout or external."}
          - {name: bei, data_type: double, description: Its out-of-sample index.}
          - {name: tipping_marker, data_type: varchar, description: Its out-of-sample tipping marker; NULL for none.}
          - {name: energy_tier, data_type: varchar, description: Its tier by the training stays' cut points.}
