models:
  - name: holdout_performance
    description: >
      One row per scorer evaluated on the holdout: the admission paper's Table 3. metrics has the same figures in long
      form, with their interval methods and the reason for each NULL.
    config: {meta: {published: true, analysis: models}}
    columns:
      - {name: scorer, data_type: varchar, description: See scorers.}
      - {name: label, data_type: varchar, description: Its name for people.}
      - {name: kind, data_type: varchar, description: See scorers.}
      - {name: twin_of, data_type: varchar, description: The scorer that a sensitivity analysis varies.}
      - {name: auroc, data_type: double, description: AUROC.}
      - {name: auroc_ci_low, data_type: double, description: Lower end of the 95% interval of auroc.}
      - {name: auroc_ci_high, data_type: double, description: Upper end of the 95% interval of auroc.}
      - {name: accuracy, data_type: double, description: Accuracy at the training threshold.}
      - {name: accuracy_ci_low, data_type: double, description: Lower end of the 95% interval of accuracy.}
      - {name: accuracy_ci_high, data_type: double, description: Upper end of the 95% interval of accuracy.}
      - {name: sensitivity, data_type: double, description: Sensitivity at that threshold.}
      - {name: sensitivity_ci_low, data_type: double, description: Lower end of the 95% interval of sensitivity.}
      - {name: sensitivity_ci_high, data_type: double, description: Upper end of the 95% interval of sensitivity.}
      - {name: specificity, data_type: double, description: Specificity at that threshold.}
      - {name: specificity_ci_low, data_type: double, description: Lower end of the 95% interval of specificity.}
      - {name: specificity_ci_high, data_type: double, description: Upper end of the 95% interval of specificity.}
      - {name: f1, data_type: double, description: F1 at that threshold.}
      - {name: f1_ci_low, data_type: double, description: Lower end of the 95% interval of f1.}
      - {name: f1_ci_high, data_type: double, description: Upper end of the 95% interval of f1.}
      - {name: auprc, data_type: double, description: Area under the precision-recall curve.}
      - {name: auprc_ci_low, data_type: double, description: Lower end of the 95% interval of auprc.}
      - {name: auprc_ci_high, data_type: double, description: Upper end of the 95% interval of auprc.}
      - {name: brier, data_type: double, description: Brier score.}
      - {name: brier_ci_low, data_type: double, description: Lower end of the 95% interval of brier.}
      - {name: brier_ci_high, data_type: double, description: Upper end of the 95% interval of brier.}
      - {name: calibration_slope, data_type: double, description: Calibration slope.}
      - {name: calibration_slope_ci_low, data_type: double, description: Lower end of the 95% interval of calibration_slope.}
      - {name: calibration_slope_ci_high, data_type: double, description: Upper end of the 95% interval of calibration_slope.}
      - {name: n_stays, data_type: bigint, description: Holdout stays that it scored.}
      - {name: n_events, data_type: bigint, description: Those with the event.}
      - {name: note, data_type: varchar, description: Why the AUROC or its interval is NULL.}
