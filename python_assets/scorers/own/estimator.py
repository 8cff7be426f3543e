"""Makes a scorer of a scikit-learn classifier."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.own.code import BadPredictionError
from sepsimart.python_assets.scorers.scorer import Scorer

EDGE = 1e-15
"""A probability is kept this far from 0 and 1, so that its log-odds are finite."""


@dataclass(frozen=True)
class FittedEstimator:
    estimator: Any
    categories: dict[str, pd.CategoricalDtype]
    """The training stays' levels. Any other counts as missing."""
    offset: float
    """Added to its log-odds, where it could not be given the weights for censoring."""


class EstimatorScorer(Scorer[FittedEstimator]):
    """Its probabilities are evaluated as given. One that has only `decision_function` gets a logistic map."""

    def __init__(self, estimator: Any, seed: int) -> None:
        self.estimator, self.seed = estimator, seed
        self.is_log_odds = hasattr(estimator, "predict_proba")

    def fit(self, stays: Cohort) -> FittedEstimator:
        estimator = clone(self.estimator, safe=False)
        if hasattr(estimator, "get_params"):
            unseeded = [key for key, value in estimator.get_params().items() if value is None]
            estimator.set_params(**{key: self.seed % 2**32 for key in unseeded if key.endswith("random_state")})
        levels = stays.covariates.select_dtypes(object).items()
        categories = {str(name): pd.CategoricalDtype(sorted(column.dropna().unique())) for name, column in levels}
        # With a mean of 1, so that a penalty sees the real number of stays.
        key, weights = _weight_parameter(estimator), stays.weights / stays.weights.mean()
        options = {key: weights} if key and np.ptp(weights) else {}
        estimator.fit(stays.predictors.astype(categories), stays.outcome.astype(int), **options)
        # Censoring removes more non-events than events. As in a case-control study, that multiplies the odds by the
        # ratio of the two groups' chances of being seen, which are the inverses of their mean weights.
        offset = 0 if key else np.log(weights[stays.outcome == 1].mean() / weights[stays.outcome == 0].mean())
        return FittedEstimator(estimator, categories, float(offset))

    def risk_score(self, state: FittedEstimator, stays: Cohort) -> Floats:
        predictors = stays.predictors.astype(state.categories)
        if not self.is_log_odds:
            return np.asarray(state.estimator.decision_function(predictors), dtype=float)
        both = np.asarray(state.estimator.predict_proba(predictors), dtype=float)
        if both.shape != (len(stays), 2):
            raise BadPredictionError(f"predict_proba gave the shape {both.shape}, and it must be {len(stays), 2}.")
        if ((both < 0) | (both > 1)).any():
            raise BadPredictionError("predict_proba gave a number outside 0 to 1.")
        return np.asarray(logit(both[:, 1].clip(EDGE, 1 - EDGE)) + state.offset)


def is_classifier(candidate: object) -> bool:
    has_scores = hasattr(candidate, "predict_proba") or hasattr(candidate, "decision_function")
    return hasattr(candidate, "fit") and has_scores and not isinstance(candidate, type)


def _weight_parameter(estimator: Any) -> str | None:
    """The argument of `fit` that reaches the classifier's `sample_weight`, through pipelines and searches."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return (inner := _weight_parameter(last)) and f"{name}__{inner}"
    if hasattr(estimator, "return_train_score"):  # a search
        return _weight_parameter(estimator.estimator)
    # An ensemble hands the weights to its members under this very name, which a pipeline refuses.
    members = [member for member in getattr(estimator, "named_estimators", {}).values() if member != "drop"]
    takes_them = bool(members) or has_fit_parameter(estimator, "sample_weight")
    members += [getattr(estimator, name, None) for name in ("estimator", "final_estimator")]
    members_do = all(_weight_parameter(member) == "sample_weight" for member in members if member is not None)
    return "sample_weight" if takes_them and members_do else None
