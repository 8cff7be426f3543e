"""Validates every baseline on the index's folds, and tabulates how each did."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.baselines.classifiers import (
    Baseline,
    BaselineFit,
    BoostedBaseline,
    ForestBaseline,
    LogisticBaseline,
)
from sepsimart.python_assets.analyses.baselines.forest import Forest
from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.scorer import MAX_LEAVE_ONE_OUT_STAYS, leave_one_out, stack, validate
from sepsimart.python_assets.stats.delong import auroc
from sepsimart.python_assets.study.paper_analyses import Baselines

MAX_SHAP_STAYS = 1000


@dataclass(frozen=True)
class Comparison:
    """Each field is the table `baseline_<field>`."""

    scorers: pd.DataFrame
    predictions: pd.DataFrame
    models: pd.DataFrame
    inputs: pd.DataFrame
    folds: pd.DataFrame
    importance: pd.DataFrame


def named_baselines(settings: Baselines, markers: tuple[str, ...], seed: int) -> Iterator[Baseline]:
    trees = settings.trees
    yield LogisticBaseline(name="baseline:logistic", label="Baseline logistic regression", variables=markers, seed=seed)
    yield ForestBaseline(
        name="baseline:random_forest", label="Baseline random forest", variables=markers, seed=seed, n_trees=trees
    )
    yield BoostedBaseline(name="baseline:xgboost", label="Baseline XGBoost", variables=markers, seed=seed)
    for name, names in sorted(settings.signatures.items()):
        yield LogisticBaseline(
            name=f"baseline:{name}", label=f"Signature: {name}", role="signature", variables=tuple(names), seed=seed
        )
    for name, names in sorted(settings.ablations.items()):
        yield ForestBaseline(
            name=f"baseline:{name}",
            label=f"Ablation set: {name}",
            role="ablation",
            variables=tuple(names),
            seed=seed,
            n_trees=trees,
        )


def compare_baselines(
    cohort: Cohort, design: Design, settings: Baselines, seed: int, progress: Progress = silent
) -> Iterator[Comparison]:
    """One at a time, since each holds a prediction for every stay."""
    for baseline in named_baselines(settings, tuple(cohort.markers.columns), seed):
        progress(baseline.label)
        yield _examine(baseline, cohort, design, progress)


def _examine(baseline: Baseline, cohort: Cohort, design: Design, progress: Progress) -> Comparison:
    training = cohort.take(cohort.members(baseline.analysis_set) & design.training)
    validated = validate(baseline, cohort, design)
    folds = _fold_aurocs(validated.predictions, cohort)
    predictions, loo_auroc, notes = [validated.predictions], np.nan, []
    if validated.fit.model is None:
        notes.append("not fitted: the training stays lack events, non-events or an input that varies")
    elif validated.fit.n_fitted < len(training):
        notes.append("fitted on a seeded sample of the training patients")
    if folds["auroc"].isna().any():
        notes.append("folds without an AUROC are left out of the mean")
    if baseline.role == "signature" and len(training) > MAX_LEAVE_ONE_OUT_STAYS:
        notes.append(f"no leave-one-out above {MAX_LEAVE_ONE_OUT_STAYS} stays")
    elif baseline.role == "signature":
        predictions.append(leave_one_out(baseline, training))
        loo_auroc = auroc(predictions[-1]["risk_score"].to_numpy(), training.outcome, training.weights)
    importance = pd.DataFrame()
    if baseline.role == "classifier" and isinstance(validated.fit.model, Forest):
        progress("SHAP importance")
        importance = _shap_importance(validated.fit.model, validated.fit, training, baseline.seed)
    model = {
        "scorer": baseline.name,
        "name": baseline.name.removeprefix("baseline:"),
        "role": baseline.role,
        "method": baseline.method,
        "fold_auroc_mean": folds["auroc"].mean(),
        "fold_auroc_sd": folds["auroc"].std(),
        "folds": folds["auroc"].count(),
        "loo_auroc": loo_auroc,
        "n_stays": len(training),
        "n_events": int(training.outcome.sum()),
        "n_fitted": validated.fit.n_fitted,
        "note": "; ".join(notes) or None,
    }
    missing = training.markers.join(training.covariates)[sorted(baseline.variables)].isna().sum()
    inputs = pd.DataFrame({"scorer": baseline.name, "variable": missing.index, "n_missing": missing.to_numpy(int)})
    return Comparison(validated.description, stack(predictions), pd.DataFrame([model]), inputs, folds, importance)


def _fold_aurocs(predictions: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    rows = predictions.join(cohort.stays[["outcome", "weight"]])
    return pd.DataFrame(
        [
            (*key, auroc(*fold[["risk_score", "outcome", "weight"]].to_numpy().T), len(fold), fold["outcome"].sum())
            for key, fold in rows[rows["validation"] == "cv"].groupby(["scorer", "repetition", "fold"])
        ],
        columns=["scorer", "repetition", "fold", "auroc", "n_stays", "n_events"],
    )


def _shap_importance(forest: Forest, fit: BaselineFit, training: Cohort, seed: int) -> pd.DataFrame:
    rows = np.sort(np.random.default_rng(seed).permutation(len(training))[:MAX_SHAP_STAYS])
    size = pd.Series(np.abs(forest.shap_values(fit.inputs.matrix(training.take(rows)))).mean(axis=0))
    return pd.DataFrame(
        {
            "marker": [marker.name for marker in fit.inputs.markers],
            "mean_abs_shap": size,
            "importance_rank": size.rank(method="min", ascending=False).astype(int),
            "n_stays": len(rows),
        }
    )
