models:
  - name: leaderboard
    description: >
      One row per scorer and validation, with its main metrics side by side, each on its own stays. Ranks come from the
      stays that the ranked scorers share. comparisons has the tests, and metrics the reason for each NULL.
    config: {meta: {published: true, analysis: evaluation}}
    columns:
      - {name: validation, data_type: varchar, description: "cv, loo, holdout or external."}
      - {name: auroc_rank, data_type: integer, description: "1 for the validation's highest common_auroc. NULL for a variant of another scorer, and for a scorer that would leave under half of the stays in common."}
      - {name: scorer, data_type: varchar, description: See scorers.}
      - {name: label, data_type: varchar, description: Its name for people.}
      - {name: kind, data_type: varchar, description: See scorers.}
      - {name: twin_of, data_type: varchar, description: The scorer that a sensitivity analysis varies.}
      - {name: auroc, data_type: double, description: AUROC.}
      - {name: auroc_ci_low, data_type: double, description: Lower end of the 95% interval of auroc.}
      - {name: auroc_ci_high, data_type: double, description: Upper end of the 95% interval of auroc.}
      - {name: auprc, data_type: double, description: Area under the precision-recall curve.}
      - {name: auprc_ci_low, data_type: double, description: Lower end of the 95% interval of auprc.}
      - {name: auprc_ci_high, data_type: double, description: Upper end of the 95% interval of auprc.}
      - {name: brier, data_type: double, description: Brier score.}
      - {name: brier_ci_low, data_type: double, description: Lower end of the 95% interval of brier.}
      - {name: brier_ci_high, data_type: double, description: Upper end of the 95% interval of brier.}
      - {name: calibration_slope, data_type: double, description: Calibration slope.}
      - {name: calibration_slope_ci_low, data_type: double, description: Lower end of the 95% interval of calibration_slope.}
      - {name: calibration_slope_ci_high, data_type: double, description: Upper end of the 95% interval of calibration_slope.}
      - {name: sensitivity, data_type: double, description: Sensitivity at the training threshold.}
      - {name: sensitivity_ci_low, data_type: double, description: Lower end of the 95% interval of sensitivity.}
      - {name: sensitivity_ci_high, data_type: double, description: Upper end of the 95% interval of sensitivity.}
      - {name: specificity, data_type: double, description: Specificity at that threshold.}
      - {name: specificity_ci_low, data_type: double, description: Lower end of the 95% interval of specificity.}
      - {name: specificity_ci_high, data_type: double, description: Upper end of the 95% interval of specificity.}
      - {name: n_stays, data_type: bigint, description: Scored stays with a known outcome.}
      - {name: n_events, data_type: bigint, description: Those with the event.}
      - {name: common_auroc, data_type: double, description: "The AUROC on the stays that every ranked scorer scored, which decides auroc_rank."}
      - {name: n_common_stays, data_type: bigint, description: Those stays.}
      - {name: probability_source, data_type: varchar, description: "What brier and calibration_slope evaluate; see scorers."}
