"""Chooses the learners' predictors by the LASSO."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Progress
from sepsimart.python_assets.learners.logistic import Logistic, elastic_net_path, emptying_penalty
from sepsimart.python_assets.learners.predictors import Training
from sepsimart.python_assets.learners.tuning import Search, cross_validate, summarise_folds
from sepsimart.python_assets.stats.logistic import standardise

N_PENALTIES = 50
LEAST_PENALTY_SHARE = 1e-3


@dataclass(frozen=True)
class Selection:
    kept: list[str]
    """The predictors with a coefficient other than 0 at the penalty with the least cross-validated log loss."""
    path: pd.DataFrame
    coefficients: pd.DataFrame

    def among(self, candidates: list[str]) -> list[str]:
        """The predictors for the learners: those kept, or all if none was, since effects may be non-linear."""
        return self.kept or candidates


def select_predictors(training: Training, progress: Progress) -> Selection:
    inputs = training.inputs
    matrix, _, spreads = standardise(inputs.matrix(), training.weights)
    penalties = max(emptying_penalty(matrix, training), 1e-9) * np.geomspace(1, LEAST_PENALTY_SHARE, N_PENALTIES)
    settings = [{"l1_ratio": 1.0, "penalty": penalty} for penalty in penalties.tolist()]
    [out_of_fold] = cross_validate([Search(Logistic(), settings)], training, 0, lambda text: progress(f"LASSO, {text}"))
    whole_path = elastic_net_path(training, 1.0, penalties.tolist())
    path = summarise_folds(out_of_fold, training)
    best = int(np.argmin(path["mean_log_loss"]))
    standardised = np.array([fit["coefficients"] for fit in whole_path]) * spreads
    is_kept = inputs.by_predictor(np.abs(standardised)) > 0
    path = path.assign(step=path.index + 1, penalty=penalties, is_chosen=path.index == best)
    coefficients = path[["step", "penalty"]].merge(inputs.column_labels(), how="cross")
    return Selection(
        [name for name, kept in zip(inputs.names, is_kept[best], strict=True) if kept],
        path.assign(predictors_kept=is_kept.sum(axis=1)),
        coefficients.assign(coefficient=standardised.ravel()),
    )
