"""The decision for every published table. A table without a rule is not shared, nor is a column that its rule omits."""

from functools import cache

import pandas as pd

from sepsimart.python_assets.sharing import accounting, describing, models, monitoring, performance, strata, survival
from sepsimart.python_assets.sharing.curves import Curves
from sepsimart.python_assets.sharing.performance import DIFFERENCE, comparing, repeating_metrics
from sepsimart.python_assets.sharing.sheet import FLAG, Read, Rule, Sharing, Sheet, showing, with_float_counts

_WITHHELD = {
    "It has a row for each stay.": (
        "stays marker_values later_values covariate_values comparator_values input_issues splits folds predictions "
        "scores explanations index_scores index_contributions index_validation robustness_stays stay_changes "
        "stay_scores"
    ),
    "It holds single patients' values.": "model_parameters model_imputers model_imputation_chains",
    "Its cells differ from another table's by a few stays.": (
        "baseline_folds robustness_taxonomy subgroup_calibration_bins subgroup_decision_curves training_bins"
    ),
}
WITHHELD = {table: reason for reason, tables in _WITHHELD.items() for table in tables.split()}

CHANGED_MEANINGS = {
    FLAG: "Whether a value in this row is NULL, or is rounded, because it would tell of fewer than 10 stays.",
    "survival_curves.n_at_risk": "Stays still followed and free of the event at the end of this day.",
    "calibration_bins.bin": "From 1, the lowest probabilities. Neighbouring tenths are pooled where they are small.",
}

_FOLDS = "mean_log_loss sd_log_loss mean_auroc sd_auroc"


def rules() -> dict[str, Rule]:
    """In the order in which they run. Where two counts cannot both be shown, the earlier table has it."""
    curves = Curves()
    return {
        "release": accounting.release,
        "markers": showing(
            "marker label unit direction plausible_low plausible_high normal_low normal_high take is_derived"
        ),
        "scorers": showing("scorer label kind analysis_set twin_of n_parameters intercept slope"),
        "reasons": showing("reason description is_fault"),
        "quality_checks": accounting.quality_checks,
        "sample_accounting": accounting.sample_accounting,
        "scorer_accounting": accounting.scorer_accounting,
        "row_accounting": accounting.row_accounting,
        "issue_summary": accounting.issue_summary,
        "metrics": performance.metrics,
        "confusion_matrices": performance.confusion_matrices,
        "comparisons": comparing("scorer_a scorer_b validation family", DIFFERENCE),
        "holdout_performance": repeating_metrics("scorer label kind twin_of", "holdout"),
        "leaderboard": repeating_metrics("scorer label kind twin_of validation auroc_rank"),
        "baseline_table": describing.baseline_table,
        "baseline_tests": describing.baseline_tests,
        "input_quality": accounting.input_quality,
        "subgroup_metrics": performance.subgroup_metrics,
        "subgroup_comparisons": performance.subgroup_comparisons,
        "outcome_by_tier": strata.outcome_by_tier,
        "cut_point_bands": strata.cut_point_bands,
        "cut_point_aurocs": strata.cut_point_aurocs,
        "survival_accounting": survival.survival_accounting,
        "survival_strata": survival.survival_strata,
        "survival_curves": survival.survival_curves,
        "survival_tests": comparing("variable method df", "chi_square p_value"),
        "cox_models": survival.cox_models,
        "cox_terms": survival.cox_terms,
        "outcome_by_quintile": strata.outcome_by_quintile,
        "tipping_taxonomy": strata.tipping_taxonomy,
        "tipping_test": comparing("n_groups n_permutations", "chi_square p_value"),
        "calibration_bins": curves.calibration_bins,
        "decision_curves": curves.decision_curves,
        "curve_points": curves.curve_points,
        "marker_weights": models.by_marker(
            "marker weight equal_weight is_logged direction_agrees",
            "information_gain_bits mutual_information_nats spearman_rho",
        ),
        "energy_tiers": showing("energy_tier", rounded="bei_above bei_up_to"),
        "shaped_model": showing("baseline effective_parameters"),
        "shaped_markers": models.by_marker("marker", "importance"),
        "shaped_curves": models.shaped_curves,
        "sample_sizes": models.sample_sizes,
        "kinetics": describing.kinetics,
        "kinetics_missing": describing.kinetics_missing,
        "missingness_groups": describing.missingness_groups,
        "missingness_tests": describing.missingness_tests,
        "robustness_variants": showing("variant label scorer note", counts=True),
        "robustness_weights": showing("variant imputation marker weight"),
        "robustness_stability": strata.robustness_stability,
        "robustness_imputation": showing("marker r_hat"),
        "baseline_models": comparing("scorer name role method folds", "fold_auroc_mean fold_auroc_sd loo_auroc"),
        "baseline_inputs": showing("scorer variable"),
        "baseline_importance": showing("marker mean_abs_shap importance_rank"),
        "marker_pairs": comparing("marker_a marker_b", "spearman_rho p_value auroc_a auroc_b auroc_together"),
        "model_predictors": showing("predictor source is_category is_candidate is_selected"),
        "model_imputations": showing("imputation distance is_representative"),
        "model_imputed_values": showing("predictor r_hat"),
        "model_tuning": showing("scorer label kind grid_points settings", rounded=_FOLDS, counts=True),
        "model_grid": showing("scorer grid_point settings is_chosen", rounded=_FOLDS),
        "lasso_path": showing("step penalty predictors_kept is_chosen", rounded=_FOLDS),
        "lasso_coefficients": models.by_level("step penalty coefficient"),
        "pooled_coefficients": models.by_level("coefficient std_error ci_low ci_high p_value missing_information note"),
        "model_coefficients": models.by_level("scorer coefficient"),
        "variance_inflation": showing("scorer predictor vif note"),
        "model_importance": models.model_importance,
        "model_dependence": models.model_dependence,
        "ebm_effects": models.ebm_effects,
        "frozen_model": monitoring.frozen_model,
        "frozen_inputs": monitoring.frozen_inputs,
        "training_distributions": showing("kind name median"),
        "drift": monitoring.drift,
        "drift_bins": monitoring.drift_bins,
        "period_metrics": monitoring.period_metrics,
        "recalibration": monitoring.recalibration,
        "release_history": accounting.release_history,
        "metric_history": performance.metric_history,
    }


def shareable_tables(read: Read) -> dict[str, pd.DataFrame]:
    """The shareable form of each table that has one. `read(name)` gives a published table; no stay's row is read.

    Each keeps its columns and gains `is_suppressed`. Rows may be pooled or left out, and integers are nullable.
    """

    @cache
    def published(name: str) -> pd.DataFrame:
        # The first to come is shown, so the order must not be the file's.
        rows = read(name)
        return rows.sort_values(list(rows.columns), ignore_index=True) if len(rows) else rows

    sharing = Sharing(cache(lambda name: with_float_counts(published(name))))
    accounting.admit_sets(sharing)
    for name, rule in rules().items():
        sheet = Sheet(published(name))
        if len(sheet.rows):
            rule(sheet, sharing)
        sharing.shared[name] = sheet.frame()
    return sharing.shared
