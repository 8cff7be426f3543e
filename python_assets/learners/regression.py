"""Plain logistic regression for inference: pooled over the imputations, and its variance inflation factors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.imputation.pooling import distance_to_pooled, pool
from sepsimart.python_assets.learners.logistic import SLIGHT_RIDGE, Logistic, standardise
from sepsimart.python_assets.learners.predictors import Inputs, Training

UNPENALISED = {"l1_ratio": 0.0, "penalty": 0.0}
MAX_STANDARD_ERROR = 20
"""In log-odds per SD, or per level. Above it, only the slight ridge holds a coefficient in place."""
NOT_ESTIMABLE = "not estimable: it separates the outcomes, or repeats other predictors"


@dataclass(frozen=True)
class Pooled:
    coefficients: pd.DataFrame
    distances: Floats
    """Each imputation's, from the pooled coefficients. They are per SD, so that no unit decides the nearest."""


def pool_regressions(imputations: Iterable[Training]) -> Pooled:
    estimates, variances = [], []
    for training in imputations:
        inputs = training.inputs
        fit = Logistic().fit(training, UNPENALISED, 0)
        units = np.array([inputs.variables[position].spread for position, _ in inputs.columns])
        estimates.append(fit["coefficients"] * units)
        variances.append(_variances((inputs.matrix() - fit["means"]) / units, Logistic().log_odds(fit, inputs)))
    is_estimable = np.max(variances, axis=0) < MAX_STANDARD_ERROR**2
    residual_df = max(len(training.outcome) - len(units) - 1, 1)
    pooled = pool(np.array(estimates) / units, np.array(variances) / units**2, residual_df)
    pooled.loc[~is_estimable] = np.nan
    coefficients = pd.concat([inputs.column_labels(), pooled.rename(columns={"estimate": "coefficient"})], axis=1)
    return Pooled(
        coefficients.assign(note=_notes(is_estimable)),
        distance_to_pooled(np.array(estimates)[:, is_estimable] if is_estimable.any() else np.array(estimates)),
    )


def variance_inflation(inputs: Inputs, log_odds: Floats) -> pd.DataFrame:
    """From the fitted model's covariance, as R's car and rms do, so each stay counts by p(1 − p)."""
    matrix = standardise(inputs.matrix())[0]
    alone = np.array([_variances(column[:, None], log_odds)[0] for column in matrix.T])
    together = _variances(matrix, log_odds)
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


def _variances(matrix: Floats, log_odds: Floats) -> Floats:
    design = np.column_stack([np.ones(len(matrix)), matrix])
    information = (design.T * expit(log_odds) * expit(-log_odds)) @ design
    return np.diagonal(np.linalg.inv(information + SLIGHT_RIDGE * np.eye(len(information))))[1:]
