"""The shareable form of the tables that describe the learners.

`model_parameters`, `model_imputers` and `model_imputation_chains` have none: they are the fitted model itself, and how
its inputs were imputed.
"""

from functools import partial

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.evaluation.sharing.performance import wide_metrics
from sepsimart.python_assets.suppression.columns import WITH_EVENTS, Columns, Rule
from sepsimart.python_assets.suppression.pooling import pool_bins, share_pooled
from sepsimart.python_assets.suppression.source import Source

MIN_FOR_DECILES = 100
_OVER_FOLDS = {"mean_log_loss sd_log_loss mean_auroc sd_auroc": 3}


def ebm_effects(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    # The open ends stay open.
    rows = source.without_rare_levels(rows, "predictor").fillna({"value_from": -np.inf, "value_below": np.inf})
    ends, effects = {"value_from": "min", "value_below": "max"}, "contribution contribution_sd"
    pooled = pool_bins(rows, ["scorer", "predictor"], "bin", effects.split(), ends, source)
    pooled[list(ends)] = pooled[list(ends)].mask(np.isinf)
    rule = Columns("scorer predictor bin level", "n_stays", {effects: 3}, medians=" ".join(ends))
    return share_pooled(pooled, source, rule)


def model_dependence(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rows = source.without_rare_levels(rows, "predictor")
    spread = {"contribution_p10": "min", "contribution_p90": "max"}
    pooled = pool_bins(rows, ["scorer", "predictor"], "band", ["mean_value", "mean_contribution"], spread, source)
    pooled.loc[(pooled["n_stays"] < MIN_FOR_DECILES) | (pooled["n_pooled"] > 1), list(spread)] = np.nan
    effects = {" ".join(["mean_contribution", *spread]): 3}
    return share_pooled(
        pooled, source, Columns("scorer predictor band level", "n_stays", effects, medians="mean_value")
    )


RULES: dict[str, Rule] = {
    "holdout_performance": partial(wide_metrics, "scorer label kind twin_of"),
    "model_predictors": Columns("predictor source is_category is_candidate is_selected", "n_observed n_missing"),
    "model_imputations": Columns("imputation is_representative", decimals={"distance": 3}),
    "model_imputed_values": Columns("predictor", "n_imputed n_observed", {"r_hat": 3}),
    "model_tuning": Columns("scorer label kind grid_points settings", WITH_EVENTS, _OVER_FOLDS),
    "model_grid": Columns("scorer grid_point settings is_chosen", decimals=_OVER_FOLDS),
    "lasso_path": Columns("step predictors_kept is_chosen", decimals=_OVER_FOLDS, medians="penalty"),
    "lasso_coefficients": Columns(
        "step predictor level", decimals={"coefficient": 3}, medians="penalty", levels_of="predictor"
    ),
    "pooled_coefficients": Columns(
        "predictor level note",
        p_values="p_value",
        coefficients="coefficient std_error ci_low ci_high missing_information",
        levels_of="predictor",
    ),
    "model_coefficients": Columns("predictor level scorer", coefficients="coefficient", levels_of="predictor"),
    "variance_inflation": Columns("scorer predictor note", decimals={"vif": 2}),
    "model_importance": Columns("scorer predictor importance_rank", "n_stays n_imputed", {"importance": 3}),
    "model_dependence": model_dependence,
    "ebm_effects": ebm_effects,
}
