"""The decision for every published table. A table without a rule is not shared, nor is a column that its rule omits."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from sepsimart.python_assets.sharing import cohort, models, performance, strata, survival
from sepsimart.python_assets.sharing.performance import by_subgroup, metrics, recounted, side_by_side
from sepsimart.python_assets.suppression.columns import Columns
from sepsimart.python_assets.suppression.counts import FLAG
from sepsimart.python_assets.suppression.source import Source, Tables

Rule = Callable[[pd.DataFrame, Source], pd.DataFrame]

_WITHHELD = {
    "It has a row for each stay.": (
        "stays marker_values later_values covariate_values comparator_values input_issues splits folds predictions "
        "scores explanations index_scores index_contributions index_validation robustness_stays stay_changes "
        "stay_scores stay_arrivals recognised_stays"
    ),
    "It is the fitted model, or how that was imputed.": "model_parameters model_imputers model_imputation_chains",
    "It counts nearly the same stays many times over, which would undo the rounding.": (
        "baseline_folds robustness_taxonomy subgroup_calibration_bins subgroup_decision_curves training_bins"
    ),
}
WITHHELD = {table: reason for reason, tables in _WITHHELD.items() for table in tables.split()}

CHANGED_MEANINGS = {
    FLAG: "Whether a value of this row is hidden or pooled. Counts are rounded to 5 in every row.",
    "calibration_bins.bin": "From 1, the lowest probabilities. Neighbouring tenths are pooled where they are small.",
}

_JUDGED = "n_stays n_events"
_FOLDS = {"mean_log_loss sd_log_loss mean_auroc sd_auroc": 3}
_COMPARISONS = partial(
    Columns, counts=_JUDGED, areas="auroc_a auroc_b auroc_difference ci_low ci_high", p_values="p_value p_holm"
)
_SUBGROUP = "covariate level level_order"


def _by_level(keys: str, coefficients: str, p_values: str = "") -> Rule:
    rule = Columns(f"predictor level {keys}", p_values=p_values, coefficients=coefficients)
    return lambda rows, source: rule(source.without_rare_levels(rows, "predictor"), source)


RULES: dict[str, Rule] = {
    "release": cohort.release,
    "release_history": lambda rows, source: Columns(
        "release_id published_at model_id", "n_stays n_outcome_known n_events"
    )(cohort.own_release(rows, source), source),
    "metric_history": lambda rows, source: metrics(
        "metric_history", "release_id scorer validation", cohort.own_release(rows, source), source
    ),
    "markers": Columns(
        "marker label unit direction plausible_low plausible_high normal_low normal_high take is_derived"
    ),
    "reasons": Columns("reason description is_fault"),
    # A check's limit can be a function of a count, as what it observes is.
    "quality_checks": Columns("gate name subject passed limit_changed blocking description"),
    # An intercept and a slope give the training set's event rate, and a threshold is a patient's score.
    "scorers": Columns("scorer label kind analysis_set twin_of probability_source", decimals={"n_parameters": 1}),
    "sample_accounting": partial(cohort.with_event_rate, Columns("analysis_set description", f"{_JUDGED} n_patients")),
    "scorer_accounting": Columns("scorer validation repetition analysis_set", "n_stays n_scored n_unscored"),
    "row_accounting": cohort.row_accounting,
    "issue_summary": cohort.issue_summary,
    "input_quality": cohort.input_quality,
    "baseline_table": cohort.baseline_table,
    "baseline_tests": cohort.baseline_tests,
    "metrics": partial(metrics, "metrics", "scorer validation"),
    "comparisons": _COMPARISONS("scorer_a scorer_b validation family note"),
    "holdout_performance": partial(side_by_side, "scorer label kind twin_of"),
    "leaderboard": performance.leaderboard,
    "chance_tests": performance.chance_tests,
    **{
        name: partial(recounted, name)
        for name in ("confusion_matrices", "curve_points", "calibration_bins", "decision_curves")
    },
    "subgroup_metrics": lambda rows, source: by_subgroup(
        metrics("subgroup_metrics", f"{_SUBGROUP} scorer validation", rows, source), source
    ),
    "subgroup_comparisons": lambda rows, source: by_subgroup(
        _COMPARISONS(f"{_SUBGROUP} scorer_a scorer_b validation family note")(rows, source), source
    ),
    "sample_sizes": models.sample_sizes,
    "outcome_by_quintile": strata.by_index,
    "outcome_by_tier": strata.by_index,
    "tipping_taxonomy": strata.tipping_taxonomy,
    "tipping_test": Columns("n_permutations note", _JUDGED, p_values="p_value"),
    "cut_point_bands": strata.cut_point_bands,
    "cut_point_aurocs": strata.cut_point_aurocs,
    "survival_accounting": Columns("disposition", "n_stays"),
    "survival_strata": survival.survival_strata,
    "survival_curves": lambda rows, source: source.once(survival.curves),
    "survival_tests": Columns("variable method df note", _JUDGED, {"chi_square": 1}, p_values="p_value"),
    "cox_models": Columns(
        "model is_sampled imputations terms penalizer variance_method note",
        "n_stays n_events n_patients",
        {"max_r_hat": 3},
        areas="concordance",
        p_values="proportional_hazards_p",
    ),
    "cox_terms": survival.cox_terms,
    "marker_weights": models.marker_weights,
    "energy_tiers": Columns("energy_tier", readings="bei_above bei_up_to"),
    "shaped_model": Columns("", decimals={"effective_parameters": 1}),
    "shaped_markers": Columns("marker note", "n_observed", {"importance": 3}),
    "shaped_curves": models.shaped_curves,
    "kinetics": cohort.kinetics,
    "kinetics_missing": cohort.kinetics_missing,
    "missingness_groups": strata.missingness_groups,
    "missingness_tests": cohort.missingness_tests,
    "robustness_variants": lambda rows, source: Columns("variant label scorer", _JUDGED)(rows, source).join(
        rows["note"]
    ),
    "robustness_weights": Columns("variant imputation marker", decimals={"weight": 3}),
    "robustness_stability": cohort.robustness_stability,
    "robustness_imputation": Columns("marker", "n_imputed n_observed", {"r_hat": 3}),
    "baseline_models": Columns(
        "scorer name role method folds note",
        f"{_JUDGED} n_fitted",
        {"fold_auroc_mean fold_auroc_sd": 2},
        areas="loo_auroc",
    ),
    "baseline_inputs": Columns("scorer variable", "n_missing"),
    "baseline_importance": Columns("marker importance_rank", "n_stays", {"mean_abs_shap": 3}),
    "marker_pairs": Columns(
        "marker_a marker_b note", _JUDGED, {"spearman_rho": 2}, "auroc_a auroc_b auroc_together", "p_value"
    ),
    "model_predictors": Columns("predictor source is_category is_candidate is_selected", "n_observed n_missing"),
    "model_imputations": Columns("imputation is_representative", decimals={"distance": 3}),
    "model_imputed_values": Columns("predictor", "n_imputed n_observed", {"r_hat": 3}),
    "model_tuning": Columns("scorer label kind grid_points settings", _JUDGED, _FOLDS),
    "model_grid": Columns("scorer grid_point settings is_chosen", decimals=_FOLDS),
    "lasso_path": Columns("step predictors_kept is_chosen", decimals=_FOLDS, readings="penalty"),
    "lasso_coefficients": lambda rows, source: Columns(
        "step predictor level", decimals={"coefficient": 3}, readings="penalty"
    )(source.without_rare_levels(rows, "predictor"), source),
    "pooled_coefficients": _by_level("note", "coefficient std_error ci_low ci_high missing_information", "p_value"),
    "model_coefficients": _by_level("scorer", "coefficient"),
    "variance_inflation": Columns("scorer predictor note", decimals={"vif": 2}),
    "model_importance": Columns("scorer predictor importance_rank", "n_stays n_imputed", {"importance": 3}),
    "model_dependence": models.model_dependence,
    "ebm_effects": models.ebm_effects,
    "frozen_model": Columns(
        "model_id study release_id sepsimart_version outcome_name horizon_days training_record", _JUDGED
    ),
    "frozen_inputs": cohort.frozen_inputs,
    "training_distributions": Columns("kind name", "n_observed n_missing", readings="median"),
    "drift": cohort.drift,
    "drift_bins": cohort.drift_bins,
    "period_metrics": performance.period_metrics,
    "recalibration": performance.recalibration,
}


def _without_zeros(shared: pd.DataFrame, table: str) -> pd.DataFrame:
    """Of a few patients, even an empty group tells where they are. That nothing was fitted or judged does not."""
    counts = shared.filter(regex="^n_")
    is_hidden = counts == 0
    if table == "sample_accounting":
        is_hidden.loc[shared["analysis_set"].isin(("training", "outcome_known")), "n_stays"] = False
    return shared.assign(**counts.mask(is_hidden))


def shareable_tables(tables: Tables) -> dict[str, pd.DataFrame]:
    """The shareable form of each table that has one. Each keeps its columns and gains `is_suppressed`."""
    source, form = Source(tables), {}
    for name, rule in RULES.items():
        if not (table := tables(name)).limit(1).fetchall():
            form[name] = pd.DataFrame(columns=[*table.columns, FLAG])
            continue
        published, shared = source.read(name), rule(source.read(name), source)
        if source.n_stays < source.limit:
            shared = _without_zeros(shared, name)
        if FLAG not in shared:
            columns = shared.columns.intersection(published.columns)
            shared[FLAG] = (shared[columns].isna() & published.loc[shared.index, columns].notna()).any(axis=1)
        form[name] = shared.reindex(columns=[*published.columns, FLAG]).reset_index(drop=True)
    return form
