"""Logistic regression and XGBoost on a complete matrix, without tuning."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.stats.logistic import standardise

BOOSTING_ROUNDS = 100
BOOSTING = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.1, "tree_method": "hist", "nthread": 1}


@dataclass(frozen=True)
class Line:
    intercept: float
    coefficients: Floats

    def log_odds(self, values: Floats) -> Floats:
        return np.asarray(self.intercept + (values * self.coefficients).sum(axis=1))


@dataclass(frozen=True)
class Boosted:
    booster: Any

    def log_odds(self, values: Floats) -> Floats:
        return np.asarray(self.booster.inplace_predict(values, predict_type="margin"), dtype=float)


def fit_line(values: Floats, outcome: Floats, weights: Floats) -> Line:
    """On standardised inputs, with a unit ridge penalty, which keeps a separating marker finite."""
    standardised, centre, spread = standardise(values, weights)
    fitted = LogisticRegression(C=1, solver="newton-cholesky", tol=1e-8).fit(standardised, outcome, weights)
    coefficients = fitted.coef_[0] / spread
    return Line(float(fitted.intercept_[0] - coefficients @ centre), coefficients)


def boost(values: Floats, outcome: Floats, weights: Floats) -> Boosted:
    import xgboost

    stays = xgboost.DMatrix(values, outcome, weight=weights, nthread=1)
    return Boosted(xgboost.train(BOOSTING, stays, BOOSTING_ROUNDS))
