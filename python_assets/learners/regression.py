"""Plain logistic regression for inference: pooled over the imputations, and its variance inflation factors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.imputation.pooling import distance_to_pooled, pool
from sepsimart.python_assets.learners.logistic import SLIGHT_RIDGE, Logistic
from sepsimart.python_assets.learners.predictors import Training
from sepsimart.python_assets.stats.logistic import covariance, robust_covariance, standardise, with_intercept
from sepsimart.python_assets.stats.repeats import has_repeats

UNPENALISED = {"l1_ratio": 0.0, "penalty": 0.0}
MAX_STANDARD_ERROR = 20
"""In log-odds per SD, or per level. Above it, only the slight ridge holds a coefficient in place."""
NOT_ESTIMABLE = "not estimable: the predictors separate the outcomes, or it repeats others"


@dataclass(frozen=True)
class Pooled:
    coefficients: pd.DataFrame
    distances: Floats
    """Each imputation's distance from the pooled coefficients, measured per SD so that units do not matter."""


def pool_regressions(imputations: Iterable[Training]) -> Pooled:
    estimates, variances, sandwiches = [], [], []
    for training in imputations:
        inputs = training.inputs
        fit = Logistic().fit(training, UNPENALISED, 0)
        units = np.array([inputs.variables[position].spread for position, _ in inputs.columns])
        estimates.append(fit["coefficients"] * units)
        matrix, log_odds = (inputs.matrix() - fit["means"]) / units, Logistic().log_odds(fit, inputs)
        variances.append(_variances(matrix, log_odds, training.weights))
        # With repeated patients or unequal weights, the variances need the sandwich estimator.
        if has_repeats(training.patients) or np.ptp(training.weights) > 0:
            stays = training.outcome, training.weights, training.patients
            sandwiches.append(np.diag(robust_covariance(with_intercept(matrix), log_odds, *stays, SLIGHT_RIDGE))[1:])
    is_estimable = np.max(variances, axis=0) < MAX_STANDARD_ERROR**2
    residual_df = max(len(np.unique(training.patients)) - len(units) - 1, 1)
    pooled = pool(np.array(estimates) / units, np.array(sandwiches or variances) / units**2, residual_df)
    pooled.loc[~is_estimable] = np.nan
    coefficients = pd.concat([inputs.column_labels(), pooled.rename(columns={"estimate": "coefficient"})], axis=1)
    return Pooled(
        coefficients.assign(note=_notes(is_estimable)),
        distance_to_pooled(np.array(estimates)[:, is_estimable] if is_estimable.any() else np.array(estimates)),
    )


def variance_inflation(training: Training, log_odds: Floats) -> pd.DataFrame:
    """Variance inflation factors from the fitted model's covariance, as in R's car and rms."""
    inputs, weights = training.inputs, training.weights
    matrix = standardise(inputs.matrix(), weights)[0]
    alone = np.array([_variances(column[:, None], log_odds, weights)[0] for column in matrix.T])
    together = _variances(matrix, log_odds, weights)
    is_estimable = together < MAX_STANDARD_ERROR**2
    return pd.DataFrame(
        {
            "predictor": inputs.names,
            "vif": np.where(is_estimable, together / alone, np.nan),
            "note": _notes(is_estimable),
        }
    )


def _notes(is_estimable: Flags) -> "pd.Series[str]":
    return pd.Series(NOT_ESTIMABLE, range(len(is_estimable))).mask(is_estimable)


def _variances(matrix: Floats, log_odds: Floats, weights: Floats) -> Floats:
    return np.diagonal(covariance(with_intercept(matrix), log_odds, weights, SLIGHT_RIDGE))[1:]
