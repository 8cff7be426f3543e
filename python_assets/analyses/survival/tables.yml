sources:
  - name: survival
    schema: "{{ target.schema }}"
    tables:
      - name: survival_accounting
        description: One row per fate of a stay in the survival analysis. The rows add up to the cohort.
        config: {meta: {published: true}}
        columns:
          - {name: disposition, data_type: varchar, description: "analysed, or why not: invalid_follow_up, pending, unknown_outcome, ended_in_window, no_follow_up, or follow_up_depends_on_outcome where one outcome has days under half as often as the other."}
          - {name: n_stays, data_type: bigint, description: Stays with this fate.}
      - name: survival_strata
        description: One row per survival curve, with its estimate on the last day.
        config: {meta: {published: true}}
        columns:
          - &variable {name: variable, data_type: varchar, description: "What divides the stays: overall, energy_tier, or marker:NAME."}
          - &stratum {name: stratum, data_type: varchar, description: "all; an energy tier; or low, middle or high by the marker's value."}
          - {name: sort_order, data_type: integer, description: "The stratum's place, from 1 for the lowest values."}
          - {name: value_above, data_type: double, description: "A marker's third starts above this value, in its canonical unit; NULL for the first. It can be one patient's value."}
          - {name: value_up_to, data_type: double, description: "The highest value in a marker's third; NULL for the last. It can be one patient's value."}
          - {name: n_stays, data_type: bigint, description: Stays in the stratum.}
          - {name: n_events, data_type: bigint, description: Their events up to the horizon.}
          - {name: day, data_type: double, description: "The horizon. Without one, the longest follow-up, which is one patient's value."}
          - &survival {name: survival, data_type: double, description: "The chance of being free of the event at the end of that day: 1 − cumulative incidence, which is Kaplan-Meier's where nothing competes. A step can be one patient's event."}
          - &survival_low {name: ci_low, data_type: double, description: "Lower end of its 95% log-log interval, which allows for repeated patients."}
          - &survival_high {name: ci_high, data_type: double, description: Upper end of that interval.}
          - &note {name: note, data_type: varchar, description: Why a value is NULL.}
      - name: survival_curves
        description: One row per survival curve and day. All curves share their days, which number about 600 at most.
        config: {meta: {published: true}}
        columns:
          - *variable
          - *stratum
          - {name: day, data_type: double, description: Days since time zero. It can be the day of one patient's event.}
          - {name: is_landmark, data_type: boolean, description: "One of at most seven round days, for a table of the numbers at risk."}
          - *survival
          - *survival_low
          - *survival_high
          - {name: cumulative_incidence, data_type: double, description: "The Aalen-Johansen estimate of having had the event by then. Its interval is 1 − ci_high to 1 − ci_low.", config: {meta: {if_absent: "1 - survival"}}}
          - {name: n_at_risk, data_type: bigint, description: Stays still followed and free of the event just before this day.}
          - {name: n_events, data_type: bigint, description: Events up to and including this day.}
          - {name: n_competing, data_type: bigint, description: Competing events up to and including this day., config: {meta: {if_absent: "0"}}}
          - {name: n_censored, data_type: bigint, description: "Stays whose follow-up ended without either up to and including this day, the horizon too."}
          - *note
      - name: survival_tests
        description: One row per variable that divides the stays, with the test of whether its curves differ.
        config: {meta: {published: true}}
        columns:
          - *variable
          - {name: n_stays, data_type: bigint, description: Stays that have the variable.}
          - {name: n_events, data_type: bigint, description: Their events up to the horizon.}
          - {name: method, data_type: varchar, description: "log_rank, or robust_score (its counterpart by patient) where patients repeat; with under 10 events in a group, the more cautious of the two."}
          - {name: chi_square, data_type: double, description: The test statistic.}
          - {name: df, data_type: integer, description: Its degrees of freedom.}
          - {name: p_value, data_type: double, description: Not corrected for the number of markers.}
          - *note
      - name: cox_models
        description: One row per Cox regression on the markers and covariates.
        config: {meta: {published: true}}
        columns:
          - &model {name: model, data_type: varchar, description: "all_stays, the main model, with missing values imputed; and complete_cases where any value is missing."}
          - {name: n_stays, data_type: bigint, description: Stays in the model.}
          - {name: n_patients, data_type: bigint, description: Their patients.}
          - {name: n_events, data_type: bigint, description: Their events up to the horizon.}
          - {name: is_sampled, data_type: boolean, description: "Whether these are a seeded sample of patients, as they are above 50,000 stays."}
          - {name: imputations, data_type: integer, description: Imputed data sets pooled; 0 where nothing was missing.}
          - {name: max_r_hat, data_type: double, description: "The worst R-hat of the imputation chains; near 1 where they mixed."}
          - {name: terms, data_type: integer, description: Terms estimated.}
          - {name: penalizer, data_type: double, description: "The ridge penalty in lifelines' scale: 0.1 below ten events per term, else 0."}
          - {name: variance_method, data_type: varchar, description: "model_based, or clustered_by_patient where patients repeat."}
          - {name: concordance, data_type: double, description: "Harrell's C on the stays that were fitted, so optimistic; the mean over imputations."}
          - {name: proportional_hazards_p, data_type: double, description: The test that no term's effect changes over time.}
          - *note
      - name: cox_terms
        description: One row per Cox regression and term, dropped terms included. Each is adjusted for the others.
        config: {meta: {published: true}}
        columns:
          - *model
          - {name: term, data_type: varchar, description: "The variable, or variable=level for a category."}
          - {name: variable, data_type: varchar, description: The marker or covariate.}
          - {name: level, data_type: varchar, description: The category's level; NULL for a number.}
          - {name: unit, data_type: varchar, description: "What the hazard ratio is for, such as: per 1 mmol/L."}
          - {name: n_observed, data_type: bigint, description: Stays in the model whose value was observed.}
          - {name: coefficient, data_type: double, description: The log of the hazard ratio.}
          - {name: std_error, data_type: double, description: Its standard error.}
          - {name: hazard_ratio, data_type: double, description: The ratio of hazards for what the unit column says.}
          - {name: ci_low, data_type: double, description: Lower end of its 95% interval.}
          - {name: ci_high, data_type: double, description: Upper end of that interval.}
          - {name: p_value, data_type: double, description: Wald test of a hazard ratio of 1.}
          - {name: sd, data_type: double, description: Standard deviation of the observed values; NULL for a category.}
          - {name: hazard_ratio_per_sd, data_type: double, description: "The hazard ratio per standard deviation, which compares terms across units."}
          - {name: ci_low_per_sd, data_type: double, description: Lower end of its 95% interval.}
          - {name: ci_high_per_sd, data_type: double, description: Upper end of that interval.}
          - {name: missing_information, data_type: double, description: Rubin's fraction of information lost to missing values.}
          - {name: proportional_hazards_p, data_type: double, description: The test that this term's effect does not change over time.}
          - {name: note, data_type: varchar, description: "Why the term was dropped, or why a value is NULL."}
