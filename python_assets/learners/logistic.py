"""Logistic regression: the elastic net as glmnet defines it, and the plain fit."""

from collections.abc import Sequence

import numpy as np

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.learners.algorithm import Algorithm, Parameters, Trial
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.stats.logistic import standardise
from sepsimart.python_assets.study.models import Setting
from sepsimart.python_assets.threads import one_openmp_thread

SLIGHT_RIDGE = 1e-6
"""Keeps a plain fit finite where a term separates the outcomes or repeats others; it moves no other estimate."""
GRADIENT_TOLERANCE = 1e-8
L1_LIMITS = {"max_iter": 20, "max_inner_iter": 1000}
"""Newton steps, and sweeps over the columns in each. More only move weight between columns that are nearly copies."""


class Logistic(Algorithm):
    """A penalty of 0 gives the plain fit. Columns are centred, so the intercept is the log-odds of an average stay."""

    label = "Penalised logistic regression"
    library = "glum"
    path_key = "penalty"
    parallel_from = 20_000

    def fit(self, training: Training, setting: Setting, seed: int) -> Parameters:
        return elastic_net_path(training, setting["l1_ratio"], [setting["penalty"]])[0]

    def trial(self, training: Training, held_out: Inputs, seed: int) -> Trial:
        matrix = held_out.matrix()

        def log_odds(settings: Sequence[Setting]) -> list[Floats]:
            fits = elastic_net_path(training, settings[0]["l1_ratio"], [setting["penalty"] for setting in settings])
            return [fit["baseline"] + ((matrix - fit["means"]) * fit["coefficients"]).sum(axis=1) for fit in fits]

        return log_odds

    def explain(self, parameters: Parameters, inputs: Inputs) -> tuple[float, Floats]:
        by_column = (inputs.matrix() - parameters["means"]) * parameters["coefficients"]
        return parameters["baseline"], inputs.by_predictor(by_column)

    def n_parameters(self, parameters: Parameters) -> float:
        return float(np.count_nonzero(parameters["coefficients"]))


def emptying_penalty(standardised: Floats, training: Training) -> float:
    """The smallest L1 penalty at which every coefficient is 0."""
    residuals = training.weights * (training.outcome - training.event_rate)
    return float(np.abs(residuals @ standardised).max() / len(residuals))


def elastic_net_path(training: Training, l1_ratio: float, penalties: Sequence[float]) -> list[Parameters]:
    """A fit per penalty, with coefficients per unit of each column.

    Each fit starts from that of the next larger penalty. glum takes Newton steps, and solves each on the columns'
    cross-products, so collinear columns cost no further passes over the stays.
    """
    from glum import GeneralizedLinearRegressor

    matrix, means, spreads = standardise(training.inputs.matrix(), training.weights)
    descending = sorted(penalties, reverse=True)
    model = GeneralizedLinearRegressor(
        family="binomial",
        l1_ratio=l1_ratio,
        alpha=[penalty or SLIGHT_RIDGE / len(matrix) for penalty in descending],
        alpha_search=True,
        gradient_tol=GRADIENT_TOLERANCE,
        **(L1_LIMITS if l1_ratio else {}),
    )
    with one_openmp_thread(Logistic.library):
        model.fit(np.asfortranarray(matrix), training.outcome, sample_weight=training.weights)
    fits = {
        penalty: {"baseline": float(intercept), "coefficients": (slopes / spreads).tolist(), "means": means.tolist()}
        for penalty, intercept, slopes in zip(descending, model.intercept_path_, model.coef_path_, strict=True)
    }
    return [fits[penalty] for penalty in penalties]
