"""The baseline classifiers as scorers, with median imputation, and the tables that say how each did."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.baselines.classifiers import Boosted, Line, boost, fit_line
from sepsimart.python_assets.scorers.baselines.forest import Forest, grow_forest
from sepsimart.python_assets.scorers.baselines.inputs import Inputs
from sepsimart.python_assets.scorers.scorer import Scorer
from sepsimart.python_assets.scorers.validation import (
    MAX_LEAVE_ONE_OUT_STAYS,
    Validated,
    leave_one_out,
    out_of_fold_risk,
)
from sepsimart.python_assets.stats.decision import Decision, fit_decision
from sepsimart.python_assets.stats.delong import auroc
from sepsimart.python_assets.stats.sampling import sample_by_outcome
from sepsimart.python_assets.study.baselines import Baselines
from sepsimart.python_assets.study.schema import Study

MAX_FITTED_STAYS = 20_000
MAX_SHAP_STAYS = 1000
INNER_FOLDS = 5


@dataclass(frozen=True)
class BaselineFit:
    inputs: Inputs
    model: Line | Forest | Boosted | None
    """None where the training stays lack events, non-events or an input that varies."""
    training_risk: Floats
    """For each training stay, a score that the model did not memorise; NaN for one outside the fitted sample."""
    n_fitted: int


@dataclass
class BaselineClassifier(Scorer[BaselineFit]):
    """It has no `to_data`, and so is never frozen: its medians and split points are patients' values."""

    name: str = ""
    label: str = ""
    method: Literal["logistic", "random_forest", "xgboost"] = "logistic"
    variables: tuple[str, ...] = ()
    seed: int = 0
    n_trees: int = 0
    role: Literal["classifier", "signature", "ablation"] = "classifier"
    analysis_set: str = "index"

    kind = "baseline"
    tables = ("baseline_models", "baseline_inputs", "baseline_folds", "baseline_importance")

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> Iterator["BaselineClassifier"]:
        if study.runs("baselines"):
            yield from named_baselines(study.baselines, tuple(cohort.markers.columns), study.validation.seed)

    def fit(self, stays: Cohort) -> BaselineFit:
        rows = np.flatnonzero(sample_by_outcome(stays.outcome, stays.patients, MAX_FITTED_STAYS, self.seed))
        sample = stays if len(rows) == len(stays) else stays.take(rows)
        inputs = Inputs.learn(sample, self.variables, transformed=self.method == "logistic")
        values, outcome, risk = inputs.matrix(sample), sample.outcome, np.full(len(stays), np.nan)
        # Without a varying input, stays would be ranked by their fold's event rate, which runs against their own.
        if not (0 < outcome.sum() < len(outcome) and np.ptp(values, axis=0).any()):
            return BaselineFit(inputs, None, risk, 0)
        # With a mean of 1, so that a penalty sees the real number of stays.
        model, risk[rows] = self._learn(values, outcome, sample.patients, sample.weights / sample.weights.mean())
        return BaselineFit(inputs, model, risk, len(rows))

    def risk_score(self, state: BaselineFit, stays: Cohort) -> Floats:
        return np.full(len(stays), np.nan) if state.model is None else state.model.log_odds(state.inputs.matrix(stays))

    def decide(self, state: BaselineFit, stays: Cohort) -> Decision:
        return fit_decision(state.training_risk, stays.outcome, stays.weights, is_log_odds=self.method == "logistic")

    def n_parameters(self, state: BaselineFit) -> float:
        return float(np.count_nonzero(state.model.coefficients)) if isinstance(state.model, Line) else np.nan

    def own_tables(self, validated: Validated[BaselineFit], cohort: Cohort) -> dict[str, pd.DataFrame]:
        state, training = validated.final.state, cohort.take(validated.final.training)
        folds = _fold_aurocs(validated.predictions, cohort)
        tables, loo_auroc, notes = {"baseline_folds": folds}, np.nan, []
        if state.model is None:
            notes.append("not fitted: the training stays lack events, non-events or an input that varies")
        elif state.n_fitted < len(training):
            notes.append("fitted on a seeded sample of the training patients")
        if folds["auroc"].isna().any():
            notes.append("folds without an AUROC are left out of the mean")
        if self.role == "signature" and len(training) > MAX_LEAVE_ONE_OUT_STAYS:
            notes.append(f"no leave-one-out above {MAX_LEAVE_ONE_OUT_STAYS} stays")
        elif self.role == "signature":
            tables["scorer_predictions"] = left_out = leave_one_out(self, training)
            loo_auroc = auroc(left_out["risk_score"].to_numpy(), training.outcome, training.weights)
        if self.role == "classifier" and isinstance(state.model, Forest):
            tables["baseline_importance"] = _shap_importance(state.model, state.inputs, training, self.seed)
        model = {
            "scorer": self.name,
            "name": self.name.removeprefix("baseline:"),
            "role": self.role,
            "method": self.method,
            "fold_auroc_mean": folds["auroc"].mean(),
            "fold_auroc_sd": folds["auroc"].std(),
            "folds": folds["auroc"].count(),
            "loo_auroc": loo_auroc,
            "n_stays": len(training),
            "n_events": int(training.outcome.sum()),
            "n_fitted": state.n_fitted,
            "note": "; ".join(notes) or None,
        }
        missing = training.predictors[sorted(self.variables)].isna().sum()
        inputs = pd.DataFrame({"scorer": self.name, "variable": missing.index, "n_missing": missing.to_numpy(int)})
        return tables | {"baseline_models": pd.DataFrame([model]), "baseline_inputs": inputs}

    def _learn(
        self, values: Floats, outcome: Floats, patients: Ints, weights: Floats
    ) -> tuple[Line | Forest | Boosted, Floats]:
        """The model, and the training stays' scores to set its threshold and probabilities by."""
        if self.method == "logistic":
            line = fit_line(values, outcome, weights)
            return line, line.log_odds(values)
        if self.method == "random_forest":
            forest = grow_forest(values, outcome, patients, weights, self.n_trees, self.seed)
            return forest, forest.out_of_bag

        def fit_and_score(seen: Flags) -> Floats:
            return boost(values[seen], outcome[seen], weights[seen]).log_odds(values[~seen])

        risk = out_of_fold_risk(fit_and_score, outcome, patients, INNER_FOLDS, self.seed)
        return boost(values, outcome, weights), risk


def named_baselines(settings: Baselines, markers: tuple[str, ...], seed: int) -> Iterator[BaselineClassifier]:
    baseline = partial(BaselineClassifier, seed=seed, n_trees=settings.trees)
    yield baseline("baseline:logistic", "Baseline logistic regression", "logistic", markers)
    yield baseline("baseline:random_forest", "Baseline random forest", "random_forest", markers)
    yield baseline("baseline:xgboost", "Baseline XGBoost", "xgboost", markers)
    for name, names in sorted(settings.signatures.items()):
        yield baseline(f"baseline:{name}", f"Signature: {name}", "logistic", tuple(names), role="signature")
    for name, names in sorted(settings.ablations.items()):
        yield baseline(f"baseline:{name}", f"Ablation set: {name}", "random_forest", tuple(names), role="ablation")


def _fold_aurocs(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    rows = predictions.join(cohort.stays[["outcome", "weight"]])
    return pd.DataFrame(
        [
            (*key, auroc(*fold[["risk_score", "outcome", "weight"]].to_numpy().T), len(fold), fold["outcome"].sum())
            for key, fold in rows[rows["validation"] == "cv"].groupby(["scorer", "repetition", "fold"])
        ],
        columns=["scorer", "repetition", "fold", "auroc", "n_stays", "n_events"],
    )


def _shap_importance(forest: Forest, inputs: Inputs, training: Cohort, seed: int) -> pd.DataFrame:
    rows = np.sort(np.random.default_rng(seed).permutation(len(training))[:MAX_SHAP_STAYS])
    size = pd.Series(np.abs(forest.shap_values(inputs.matrix(training.take(rows)))).mean(axis=0))
    return pd.DataFrame(
        {
            "marker": [marker.name for marker in inputs.markers],
            "mean_abs_shap": size,
            "importance_rank": size.rank(method="min", ascending=False).astype(int),
            "n_stays": len(rows),
        }
    )
