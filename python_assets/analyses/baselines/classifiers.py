"""Logistic regression, a random forest and XGBoost as scorers, untuned and with median imputation."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol

import numpy as np
from sklearn.linear_model import LogisticRegression

from sepsimart.python_assets.analyses.baselines.forest import Forest, grow_forest
from sepsimart.python_assets.analyses.baselines.inputs import Inputs
from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.scorer import Kind, Scorer
from sepsimart.python_assets.stats.logistic import standardise
from sepsimart.python_assets.stats.sampling import assign_folds, sample_by_outcome

Role = Literal["classifier", "signature", "ablation"]
MAX_FITTED_STAYS = 20_000
INNER_FOLDS = 5
BOOSTING_ROUNDS = 100
BOOSTING = {"objective": "binary:logistic", "max_depth": 3, "eta": 0.1, "tree_method": "hist", "nthread": 1}


class Model(Protocol):
    def log_odds(self, values: Floats) -> Floats: ...


@dataclass(frozen=True)
class BaselineFit:
    inputs: Inputs
    model: Model | None
    """None where the training stays lack events, non-events or an input that varies."""
    training_risk: Floats
    """For each training stay, a score that the model did not memorise; NaN for one outside the fitted sample."""
    n_fitted: int


@dataclass(frozen=True, kw_only=True)
class Baseline(Scorer[BaselineFit]):
    method: ClassVar[str]
    takes_index_transform: ClassVar[bool] = False
    kind: Kind = "baseline"
    role: Role = "classifier"
    variables: tuple[str, ...]
    seed: int

    @abstractmethod
    def learn(self, values: Floats, outcome: Floats, patients: Ints, weights: Floats) -> tuple[Model, Floats]:
        """The model, and the training stays' scores to set its threshold and probabilities by."""

    def fit(self, training: Cohort) -> BaselineFit:
        rows = np.flatnonzero(sample_by_outcome(training.outcome, training.patients, MAX_FITTED_STAYS, self.seed))
        sample = training if len(rows) == len(training) else training.take(rows)
        inputs = Inputs.learn(sample, self.variables, transformed=self.takes_index_transform)
        values, outcome, risk = inputs.matrix(sample), sample.outcome, np.full(len(training), np.nan)
        # Without a varying input, stays would be ranked by their fold's event rate, which runs against their own.
        if not (0 < outcome.sum() < len(outcome) and np.ptp(values, axis=0).any()):
            return BaselineFit(inputs, None, risk, 0)
        # With a mean of 1, so that a penalty sees the real number of stays.
        model, risk[rows] = self.learn(values, outcome, sample.patients, sample.weights / sample.weights.mean())
        return BaselineFit(inputs, model, risk, len(rows))

    def risk_score(self, fit: BaselineFit, cohort: Cohort) -> Floats:
        return np.full(len(cohort), np.nan) if fit.model is None else fit.model.log_odds(fit.inputs.matrix(cohort))

    def training_risk(self, fit: BaselineFit, training: Cohort) -> Floats:
        return fit.training_risk

    def n_parameters(self, fit: BaselineFit) -> float:
        return float(np.count_nonzero(fit.model.coefficients)) if isinstance(fit.model, Line) else np.nan


@dataclass(frozen=True)
class Line:
    intercept: float
    coefficients: Floats

    def log_odds(self, values: Floats) -> Floats:
        return np.asarray(self.intercept + (values * self.coefficients).sum(axis=1))


@dataclass(frozen=True, kw_only=True)
class LogisticBaseline(Baseline):
    """On standardised inputs, with a unit ridge penalty, which keeps a separating marker finite."""

    method = "logistic"
    takes_index_transform = True
    is_log_odds: bool = True

    def learn(self, values: Floats, outcome: Floats, patients: Ints, weights: Floats) -> tuple[Line, Floats]:
        standardised, centre, spread = standardise(values, weights)
        fitted = LogisticRegression(C=1, solver="newton-cholesky", tol=1e-8).fit(standardised, outcome, weights)
        coefficients = fitted.coef_[0] / spread
        line = Line(float(fitted.intercept_[0] - coefficients @ centre), coefficients)
        return line, line.log_odds(values)


@dataclass(frozen=True, kw_only=True)
class ForestBaseline(Baseline):
    method = "random_forest"
    n_trees: int

    def learn(self, values: Floats, outcome: Floats, patients: Ints, weights: Floats) -> tuple[Forest, Floats]:
        forest = grow_forest(values, outcome, patients, weights, self.n_trees, self.seed)
        return forest, forest.out_of_bag


@dataclass(frozen=True)
class Boosted:
    booster: Any

    def log_odds(self, values: Floats) -> Floats:
        return np.asarray(self.booster.inplace_predict(values, predict_type="margin"), dtype=float)


@dataclass(frozen=True, kw_only=True)
class BoostedBaseline(Baseline):
    """Boosting has no out-of-bag stays, so an inner cross-validation by patient stands in for them."""

    method = "xgboost"

    def learn(self, values: Floats, outcome: Floats, patients: Ints, weights: Floats) -> tuple[Boosted, Floats]:
        folds = assign_folds(outcome, patients, INNER_FOLDS, np.random.default_rng(self.seed))
        risk = np.full(len(outcome), np.nan)
        for fold in np.unique(folds):
            seen = folds != fold
            if 0 < outcome[seen].sum() < seen.sum():
                risk[~seen] = _boost(values[seen], outcome[seen], weights[seen]).log_odds(values[~seen])
        return _boost(values, outcome, weights), risk


def _boost(values: Floats, outcome: Floats, weights: Floats) -> Boosted:
    import xgboost

    stays = xgboost.DMatrix(values, outcome, weight=weights, nthread=1)
    return Boosted(xgboost.train(BOOSTING, stays, BOOSTING_ROUNDS))
