"""A fitted learner with its imputer, as plain data."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.imputation.imputer import Imputer
from sepsimart.python_assets.imputation.variable import encode
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.learners.algorithm import Algorithm, Parameters
from sepsimart.python_assets.learners.boosters import Lightgbm, Xgboost
from sepsimart.python_assets.learners.ebm import Ebm
from sepsimart.python_assets.learners.logistic import Logistic
from sepsimart.python_assets.learners.predictors import Inputs
from sepsimart.python_assets.study.models import LearnerName
from sepsimart.python_assets.threads import quiet_and_repeatable

ALGORITHMS: dict[LearnerName, Algorithm] = {
    "logistic": Logistic(),
    "ebm": Ebm(),
    "xgboost": Xgboost(),
    "lightgbm": Lightgbm(),
}


@dataclass(frozen=True)
class Completed:
    """Stays with their gaps filled. `values` and `inputs` lack those without any marker, which get no score."""

    values: pd.DataFrame
    inputs: Inputs
    is_imputed: pd.DataFrame
    """A row for every stay."""


def complete(imputer_json: str, stays: Cohort) -> Completed:
    """A predictor that the cohort lacks is imputed, and so is a level that the models never learned."""
    imputer = Imputer.from_data(json.loads(imputer_json))
    frame = stays.predictors.reindex(columns=[variable.name for variable in imputer.variables])
    frame = frame[frame[[name for name in frame if name in stays.markers]].notna().any(axis=1)]
    is_imputed = pd.DataFrame(np.isnan(encode(frame, imputer.variables)).T, frame.index, frame.columns)
    values = imputer.impute(frame.mask(is_imputed))
    every_stay = is_imputed.reindex(stays.markers.index, fill_value=False)
    return Completed(values, Inputs.of(values, imputer.variables), every_stay)


@dataclass(frozen=True, kw_only=True)
class Model:
    learner: LearnerName
    imputation: int
    """Counted from 1."""
    n_stays: int
    n_events: int
    predictors: list[str]
    parameters: Parameters
    imputer: str
    """As JSON."""

    @quiet_and_repeatable()
    def log_odds(self, stays: Completed) -> Floats:
        """NaN for a stay without any marker."""
        inputs = stays.inputs.only(self.predictors)
        log_odds = ALGORITHMS[self.learner].log_odds(self.parameters, inputs) if len(stays.values) else np.empty(0)
        return np.asarray(pd.Series(log_odds, stays.values.index).reindex(stays.is_imputed.index), dtype=np.float64)

    @quiet_and_repeatable()
    def contributions(self, stays: Completed) -> pd.DataFrame:
        """In log-odds: the column `baseline`, and one for each predictor."""
        inputs, table = stays.inputs.only(self.predictors), pd.DataFrame()
        if len(stays.values):
            baseline, contributions = ALGORITHMS[self.learner].explain(self.parameters, inputs)
            table = pd.DataFrame(contributions, stays.values.index, inputs.names).assign(baseline=baseline)
        return table.reindex(stays.is_imputed.index, columns=["baseline", *inputs.names])

    @property
    def n_parameters(self) -> float | None:
        return ALGORITHMS[self.learner].n_parameters(self.parameters)
