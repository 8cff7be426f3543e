sources:
  - name: strata
    schema: "{{ target.schema }}"
    tables:
      - name: outcome_by_quintile
        description: One row per fifth of the out-of-sample index. The rows add up to the index set.
        config: {meta: {published: true}}
        columns:
          - {name: quintile, data_type: integer, description: "From 1, the lowest index, to 5; NULL for stays without an index."}
          - &mean_bei {name: mean_bei, data_type: double, description: The mean index of its stays.}
          - &n_stays {name: n_stays, data_type: bigint, description: Its stays.}
          - &n_events {name: n_events, data_type: bigint, description: Its stays with the event.}
          - &ratio {name: ratio_to_cohort, data_type: double, description: Its event rate over that of the whole index set.}
          - &rate {name: event_rate, data_type: double, description: The share of its stays with the event.}
          - &ci_low {name: ci_low, data_type: double, description: Lower end of the event rate's 95% Wilson interval.}
          - &ci_high {name: ci_high, data_type: double, description: Upper end of that interval.}
          - &note {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: outcome_by_tier
        description: One row per out-of-sample energy tier. The rows add up to the index set.
        config: {meta: {published: true}}
        columns:
          - {name: energy_tier, data_type: varchar, description: "very_low, at_risk or sufficient; NULL for stays without an index."}
          - *mean_bei
          - *n_stays
          - *n_events
          - *ratio
          - *rate
          - *ci_low
          - *ci_high
          - *note
      - name: tipping_taxonomy
        description: >
          One row per marker, for the stays that it tips out of sample, and one for the stays that no marker tips.
          The rows add up to the index set.
        config: {meta: {published: true}}
        columns:
          - {name: marker, data_type: varchar, description: The tipping marker; NULL for none.}
          - *n_stays
          - *n_events
          - *ratio
          - *rate
          - *ci_low
          - *ci_high
          - {name: tier, data_type: varchar, description: "By event rate: KILL from 40%, MODERATE from 25%, NOISE above 20%, else BENIGN; NULL without stays."}
          - {name: is_stable, data_type: boolean, description: Whether the row has at least 20 stays.}
          - *note
      - name: tipping_test
        description: One row, with the permutation test of whether the event rate differs by tipping marker at all.
        config: {meta: {published: true}}
        columns:
          - {name: n_stays, data_type: bigint, description: "Stays tested, one per patient."}
          - {name: n_events, data_type: bigint, description: Those with the event.}
          - {name: n_groups, data_type: integer, description: "Markers that tip a stay, with none as a group of its own."}
          - {name: chi_square, data_type: double, description: Pearson's statistic.}
          - {name: n_permutations, data_type: integer, description: How often the outcomes were shuffled.}
          - {name: p_value, data_type: double, description: "The share of shuffles, the real order among them, with at least this statistic."}
          - {name: note, data_type: varchar, description: "Why a value is NULL, or which stays were tested."}
