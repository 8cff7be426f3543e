"""The part of the study file for the admission-stage models."""

from collections.abc import Collection
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from sepsimart.python_assets.study.section import Names, Section, as_list

LearnerName = Literal["logistic", "ebm", "xgboost", "lightgbm"]
Setting = dict[str, Any]
"""One point of a grid."""

MAX_GRID_POINTS = 2000
PAPER_BIOMARKERS = ("lactate", "nlr", "procalcitonin")

Value = TypeVar("Value")
# Sorted, so that the order in the file cannot settle a tie.
Choices = Annotated[list[Value], BeforeValidator(as_list), AfterValidator(lambda values: sorted(set(values)))]
Fraction = Annotated[float, Field(gt=0, le=1)]
Rounds = Annotated[int, Field(ge=1, le=50_000)]
Depth = Annotated[int, Field(ge=1, le=16)]


class Grid(Section):
    """Every combination of the values is tried."""

    def points(self) -> list[Setting]:
        choices = self.model_dump()
        return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]

    @model_validator(mode="after")
    def _can_be_searched(self) -> Self:
        choices = self.model_dump()
        if empty := [name for name, values in choices.items() if not values]:
            raise ValueError(f"give `{empty[0]}` at least one value")
        if (size := prod(map(len, choices.values()))) > MAX_GRID_POINTS:
            raise ValueError(f"this grid has {size:,} combinations; keep it to {MAX_GRID_POINTS:,}")
        return self


class LogisticGrid(Grid):
    """The elastic net, on glmnet's scale."""

    l1_ratio: Choices[Annotated[float, Field(ge=0, le=1)]] = [0.0, 0.5, 1.0]
    """glmnet's alpha: 0 is ridge, and 1 is the LASSO."""
    penalty: Choices[Annotated[float, Field(gt=0)]] = [0.0001, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 6.723]
    """glmnet's lambda."""


class EbmGrid(Grid):
    """The Explainable Boosting Machine."""

    max_bins: Choices[Annotated[int, Field(ge=4, le=1024)]] = [32, 64]
    """The most bins of one predictor."""
    learning_rate: Choices[Fraction] = [0.01, 0.03]
    """The size of each boosting step."""
    max_rounds: Choices[Rounds] = [500]
    """The most passes over the predictors; each bag may stop earlier."""
    interactions: Choices[Annotated[int, Field(ge=0, le=100)]] = [0]
    """How many pairs of predictors get a joint term."""
    outer_bags: Choices[Annotated[int, Field(ge=1, le=100)]] = [8]
    """How many fits are averaged."""


class XgboostGrid(Grid):
    """XGBoost."""

    eta: Choices[Fraction] = [0.02, 0.05]
    """The learning rate."""
    max_depth: Choices[Depth] = [2, 3, 4]
    """The depth of each tree."""
    subsample: Choices[Fraction] = [0.8]
    """The share of stays that each tree sees."""
    colsample_bytree: Choices[Fraction] = [0.8]
    """The share of columns that each tree sees."""
    min_child_weight: Choices[Annotated[float, Field(ge=0)]] = [1.0, 10.0]
    """The least sum of p(1 − p) in a leaf."""
    nrounds: Choices[Rounds] = [50, 100, 150, 200, 300, 400]
    """The number of trees. Only the largest costs time."""


class LightgbmGrid(Grid):
    """LightGBM."""

    num_leaves: Choices[Annotated[int, Field(ge=2, le=4096)]] = [4, 7]
    """The most leaves of each tree."""
    learning_rate: Choices[Fraction] = [0.01, 0.03]
    """The size of each boosting step."""
    max_depth: Choices[Depth] = [3]
    """The greatest depth of each tree."""
    min_data_in_leaf: Choices[Annotated[int, Field(ge=1, le=1_000_000)]] = [20, 50]
    """The fewest stays in a leaf."""
    feature_fraction: Choices[Fraction] = [0.7, 1.0]
    """The share of columns that each tree sees."""
    bagging_fraction: Choices[Fraction] = [0.8]
    """The share of stays that each tree sees."""
    nrounds: Choices[Rounds] = [50, 100, 200, 300, 400, 500]
    """The number of trees. Only the largest costs time."""


class Models(Section):
    """How the admission-stage models are fitted."""

    learners: Choices[LearnerName] = Field(["ebm", "lightgbm", "logistic", "xgboost"], min_length=1)
    """The learners to fit."""
    biomarker_only: Names | None = None
    """The markers of the biomarker-only logistic regression. By default lactate, nlr and procalcitonin, if mapped."""
    biomarker_added: Names | None = None
    """Markers that `biomarker_extended` adds to those. By default crp, if mapped."""
    tune_on: Literal["log_loss", "auroc"] = "log_loss"
    """What chooses the point of each grid."""
    sensitivity: Choices[Literal["all_predictors", "imputations"]] = []
    """Fit the learners again without the LASSO, or on five other imputations."""
    imputations: int = Field(20, ge=2, le=200)
    """How many imputations are drawn."""
    iterations: int = Field(20, ge=1, le=200)
    """The length of each imputation's chain."""
    max_training_stays: int = Field(100_000, ge=500)
    """Above this many training stays, fit on a seeded sample of patients with about this many."""
    logistic: LogisticGrid = LogisticGrid()
    ebm: EbmGrid = EbmGrid()
    xgboost: XgboostGrid = XgboostGrid()
    lightgbm: LightgbmGrid = LightgbmGrid()

    def grid(self, learner: LearnerName) -> Grid:
        return {"logistic": self.logistic, "ebm": self.ebm, "xgboost": self.xgboost, "lightgbm": self.lightgbm}[learner]

    def named_markers(self) -> set[str]:
        return {*(self.biomarker_only or ()), *(self.biomarker_added or ())}

    def biomarkers(self, panel: Collection[str]) -> tuple[set[str], set[str]]:
        """The markers of `biomarker_only`, and those that `biomarker_extended` adds."""
        by_default = PAPER_BIOMARKERS if set(PAPER_BIOMARKERS) <= set(panel) else ()
        chosen = set(by_default if self.biomarker_only is None else self.biomarker_only)
        added = {"crp"} & set(panel) if self.biomarker_added is None else set(self.biomarker_added)
        return chosen, added - chosen
