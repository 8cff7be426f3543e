"""Logistic regression: the elastic net as glmnet defines it, and the plain fit."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.learners.algorithm import Algorithm, Parameters
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.stats.logistic import standardise
from sepsimart.python_assets.study.models import Setting

SLIGHT_RIDGE = 1e-6
"""Keeps a plain fit finite where a term separates the outcomes or repeats others; it moves no other estimate."""


class Logistic(Algorithm):
    """A penalty of 0 gives the plain fit. Columns are centred, so the intercept is the log-odds of an average stay."""

    label = "Penalised logistic regression"
    library = "sklearn.linear_model"

    def fit(self, training: Training, setting: Setting, seed: int) -> Parameters:
        return elastic_net_path(training, setting["l1_ratio"], [setting["penalty"]], seed)[0]

    def explain(self, parameters: Parameters, inputs: Inputs) -> tuple[float, Floats]:
        by_column = (inputs.matrix() - parameters["means"]) * parameters["coefficients"]
        return parameters["baseline"], inputs.by_predictor(by_column)

    def n_parameters(self, parameters: Parameters) -> float:
        return float(np.count_nonzero(parameters["coefficients"]))


def emptying_penalty(standardised: Floats, training: Training) -> float:
    """The smallest L1 penalty at which every coefficient is 0."""
    residuals = training.weights * (training.outcome - training.event_rate)
    return float(np.abs(residuals @ standardised).max() / len(residuals))


def elastic_net_path(training: Training, l1_ratio: float, penalties: Sequence[float], seed: int) -> list[Parameters]:
    """A fit per penalty, each starting from the one before. Coefficients are per unit of each column."""
    from sklearn.linear_model import LogisticRegression

    outcome, weights = training.outcome, training.weights
    matrix, means, spreads = standardise(training.inputs.matrix(), weights)
    emptying = emptying_penalty(matrix, training)
    solver = "saga" if l1_ratio else "newton-cholesky"
    model = LogisticRegression(l1_ratio=l1_ratio, solver=solver, tol=1e-7, warm_start=True, random_state=seed)
    model.set_params(max_iter=2000 if l1_ratio else 200)
    model.coef_, model.intercept_ = np.zeros((1, matrix.shape[1])), logit([training.event_rate])
    fits = []
    for penalty in penalties:
        coefficients = np.zeros(matrix.shape[1])
        if penalty * l1_ratio < emptying:
            model.set_params(C=1 / (penalty * len(outcome) or SLIGHT_RIDGE))
            coefficients = model.fit(matrix, outcome, sample_weight=weights).coef_[0]
        fits.append(
            {
                "baseline": _intercept(matrix @ coefficients, training),
                "coefficients": (coefficients / spreads).tolist(),
                "means": means.tolist(),
            }
        )
    return fits


def _intercept(offset: Floats, training: Training) -> float:
    """The exact intercept. SAGA stops once the coefficients have settled, whether or not its intercept has."""
    reach, weights, rate = np.abs(offset).max() + 50, training.weights, training.event_rate
    return float(brentq(lambda intercept: (weights * expit(intercept + offset)).mean() - rate, -reach, reach))
