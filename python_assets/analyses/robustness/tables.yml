sources:
  - name: robustness
    schema: "{{ target.schema }}"
    tables:
      - name: robustness_variants
        description: One row per variant of the index, run or not. Its performance is in metrics, under its scorer.
        config: {meta: {published: true}}
        columns:
          - &variant {name: variant, data_type: varchar, description: "imputed, complete_case, percentile or min_max, without:MARKER, leave_one_out, or sample."}
          - {name: label, data_type: varchar, description: Its name for people.}
          - {name: scorer, data_type: varchar, description: "Its scorer; NULL where it was not run. For leave_one_out it is bei, with the validation loo."}
          - {name: n_stays, data_type: bigint, description: Stays in its analysis set.}
          - {name: n_events, data_type: bigint, description: Their events.}
          - {name: note, data_type: varchar, description: "Why it was not run, or that it used a sample."}
      - name: robustness_weights
        description: One row per variant, imputation and marker, with the weight from the variant's final fit.
        config: {meta: {published: true}}
        columns:
          - *variant
          - &imputation {name: imputation, data_type: integer, description: "The imputation, from 1; NULL for the other variants."}
          - &marker {name: marker, data_type: varchar, description: The marker.}
          - {name: weight, data_type: double, description: Its entropy weight.}
      - name: robustness_taxonomy
        description: One row per variant, imputation and tipping marker; tipping_taxonomy as that variant gives it.
        config: {meta: {published: true}}
        columns:
          - *variant
          - *imputation
          - {name: marker, data_type: varchar, description: The out-of-sample tipping marker; NULL for stays with none.}
          - {name: n_stays, data_type: bigint, description: Stays that it tips.}
          - {name: n_events, data_type: bigint, description: Their events.}
          - &rate {name: event_rate, data_type: double, description: Events per stay.}
          - {name: ratio_to_cohort, data_type: double, description: That rate over the rate among all of the variant's stays.}
          - &rate_low {name: ci_low, data_type: double, description: Lower end of the rate's 95% Wilson interval.}
          - &rate_high {name: ci_high, data_type: double, description: Upper end of that interval.}
          - {name: tier, data_type: varchar, description: "KILL, MODERATE, NOISE or BENIGN; NULL for a marker that never tips."}
          - {name: is_stable, data_type: boolean, description: Whether it tips at least 20 stays.}
          - &note {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: robustness_stability
        description: One row per variant and imputation, counting the stays that it reads differently from the index. Both are out of sample, and on a large cohort both are fitted on its sample.
        config: {meta: {published: true}}
        columns:
          - *variant
          - *imputation
          - {name: n_stays, data_type: bigint, description: Stays compared.}
          - {name: n_tipping_marker_changed, data_type: bigint, description: "Stays with another tipping marker, or that gain or lose one."}
          - {name: share_tipping_marker_changed, data_type: double, description: Their share of the stays compared.}
          - {name: n_energy_tier_changed, data_type: bigint, description: Stays in another energy tier.}
          - {name: share_energy_tier_changed, data_type: double, description: Their share of the stays compared.}
          - {name: n_taxonomy_tier_changed, data_type: bigint, description: "Stays whose tipping marker has another tier, each by its own taxonomy."}
          - {name: share_taxonomy_tier_changed, data_type: double, description: Their share of the stays compared.}
          - {name: n_kill, data_type: bigint, description: Stays compared whose tipping marker is in the KILL tier under the index.}
          - {name: n_kill_lost, data_type: bigint, description: Those of them that leave the KILL tier.}
          - {name: share_kill_lost, data_type: double, description: n_kill_lost over n_kill; NULL where n_kill is 0.}
      - name: robustness_stays
        description: One row per stay of the index set or of its sample, with how often imputation changes what the index says of it.
        config: {meta: {published: true}}
        columns:
          - {name: stay_id, data_type: varchar, description: The stay.}
          - {name: share_tipping_marker_changed, data_type: double, description: The share of imputations that give it another tipping marker.}
          - {name: share_energy_tier_changed, data_type: double, description: The share that give it another energy tier.}
          - {name: share_taxonomy_tier_changed, data_type: double, description: The share that give it another tier of the taxonomy.}
      - name: robustness_imputation
        description: One row per marker, with the diagnostics of its imputation in the final fit. A mean over one stay is one patient's value.
        config: {meta: {published: true}}
        columns:
          - *marker
          - {name: n_observed, data_type: bigint, description: Training stays that have the marker.}
          - {name: n_imputed, data_type: bigint, description: Training stays for which it was imputed.}
          - {name: observed_mean, data_type: double, description: "Mean of the observed values, in the canonical unit."}
          - {name: observed_sd, data_type: double, description: Their standard deviation.}
          - {name: imputed_mean, data_type: double, description: "Mean of the imputed values, averaged over imputations; NULL where there are none."}
          - {name: imputed_sd, data_type: double, description: "Their standard deviation, averaged likewise; NULL below two values."}
          - {name: r_hat, data_type: double, description: "R-hat of the chains' means, near 1 where they mixed; NULL where they never moved."}
          - *note
      - name: missingness_groups
        description: One row per marker, scope, and whether the marker is missing, over the index set.
        config: {meta: {published: true}}
        columns:
          - *marker
          - {name: scope, data_type: varchar, description: "all, or top_quintile for the fifth of stays with the highest out-of-sample index."}
          - {name: is_missing, data_type: boolean, description: Whether these stays lack the marker.}
          - {name: n_stays, data_type: bigint, description: Stays in the group.}
          - {name: n_events, data_type: bigint, description: Their events.}
          - *rate
          - *rate_low
          - *rate_high
          - {name: bei_lower_quartile, data_type: double, description: Lower quartile of their out-of-sample index. It can be one patient's value.}
          - {name: bei_median, data_type: double, description: Its median. It can be one patient's value.}
          - {name: bei_upper_quartile, data_type: double, description: Its upper quartile. It can be one patient's value.}
          - *note
      - name: missingness_tests
        description: One row per marker, testing the stays of the index set that lack it against those that have it.
        config: {meta: {published: true}}
        columns:
          - *marker
          - {name: n_stays, data_type: bigint, description: Stays of the index set.}
          - {name: n_missing, data_type: bigint, description: Those that lack the marker.}
          - {name: share_missing, data_type: double, description: Their share.}
          - {name: outcome_p_value, data_type: double, description: Fisher's exact test of equal event rates.}
          - {name: bei_p_value, data_type: double, description: Mann-Whitney test of the out-of-sample index.}
          - {name: severity_score, data_type: varchar, description: "The score behind the odds ratio: SOFA, or else the first comparator by name."}
          - {name: odds_ratio, data_type: double, description: "The odds of lacking the marker, per point of that score in its bad direction."}
          - {name: ci_low, data_type: double, description: Lower end of its 95% Wald interval.}
          - {name: ci_high, data_type: double, description: Upper end of that interval.}
          - {name: odds_p_value, data_type: double, description: Wald test of an odds ratio of 1.}
          - {name: note, data_type: varchar, description: "Why a value is NULL, or that the tests use one stay of each patient."}
      - name: robustness_members
        description: One row per sampled analysis set and stay in it; empty where the variants use every stay.
        columns:
          - {name: analysis_set, data_type: varchar, description: The set.}
          - {name: stay_id, data_type: varchar, description: The stay.}
      - name: robustness_scorers
        description: The variants of the index.
        config: {meta: {part_of: scorers}}
      - name: robustness_predictions
        description: "Out-of-sample scores of the variants, and the index's own leave-one-out scores."
        config: {meta: {part_of: predictions}}
