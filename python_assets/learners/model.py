"""A fitted model as plain data: one row of `model_parameters`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from sepsimart.python_assets.learners.boosters import Lightgbm, Xgboost
from sepsimart.python_assets.learners.ebm import Ebm
from sepsimart.python_assets.learners.learner import Learner, Parameters
from sepsimart.python_assets.learners.logistic import Logistic
from sepsimart.python_assets.scorers.scorer import Kind
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.study.models import LearnerName

LEARNERS: dict[LearnerName, Learner] = {
    "logistic": Logistic(),
    "ebm": Ebm(),
    "xgboost": Xgboost(),
    "lightgbm": Lightgbm(),
}
ANALYSIS_SET = "outcome_known"


@dataclass(frozen=True, kw_only=True)
class Model:
    scorer: str
    label: str
    kind: Kind
    twin_of: str | None
    learner: LearnerName
    imputation: int
    """Counted from 1."""
    n_stays: int
    n_events: int
    threshold: float
    predictors: list[str]
    parameters: Parameters

    @property
    def decision(self) -> Decision:
        return Decision(0.0, 1.0, self.threshold)

    def to_row(self) -> dict[str, Any]:
        as_json = {name: json.dumps(getattr(self, name), allow_nan=False) for name in ("predictors", "parameters")}
        return vars(self) | as_json

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> Self:
        return cls(**{**row, "predictors": json.loads(row["predictors"]), "parameters": json.loads(row["parameters"])})

    def describe(self) -> dict[str, Any]:
        """Its row of `scorers`."""
        names = {"scorer": self.scorer, "label": self.label, "kind": self.kind, "twin_of": self.twin_of}
        n_parameters = LEARNERS[self.learner].n_parameters(self.parameters)
        return names | {"analysis_set": ANALYSIS_SET, "n_parameters": n_parameters} | vars(self.decision)
