"""Validates any scorer on the study's folds and holdout."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Generic

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design, Split
from sepsimart.python_assets.scorers.scorer import Scorer, State
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.stats.sampling import assign_folds
from sepsimart.python_assets.threads import one_blas_thread, run_all

MAX_LEAVE_ONE_OUT_STAYS = 500
PARALLEL_FROM = 100_000
"""Stays times markers. Smaller fits spend their time in the interpreter, where threads only queue."""


@dataclass(frozen=True)
class Fitted(Generic[State]):
    scorer: Scorer[State]
    state: State
    decision: Decision
    training: Flags
    """The stays that it learned from, as flags over the whole cohort."""

    @property
    def description(self) -> pd.DataFrame:
        """Its row of `scorers`."""
        scorer = self.scorer
        row = {"scorer": scorer.name, "label": scorer.label or scorer.name, "kind": scorer.kind}
        more = {"analysis_set": scorer.analysis_set, "twin_of": scorer.variant_of}
        numbers = {"n_parameters": scorer.n_parameters(self.state)} | asdict(self.decision)
        return pd.DataFrame([row | more | numbers]).astype(dict.fromkeys(numbers, float))

    def scores(self, stays: Cohort) -> pd.DataFrame:
        """The columns that `scores` and `predictions` share, indexed like the stays."""
        risk = self.scorer.risk_score(self.state, stays)
        probability = self.scorer.probability(self.decision, risk)
        return stays.stays[["stay_id"]].assign(scorer=self.scorer.name, risk_score=risk, probability=probability)

    def predictions(self, stays: Cohort, validation: str, repetition: int = 1, fold: int | None = None) -> pd.DataFrame:
        """Rows of `predictions`, for stays that the fit did not see. An unscored stay has a NaN score."""
        if not len(stays):
            return pd.DataFrame()
        rows = self.scores(stays)
        alert = self.decision.alert(rows["risk_score"].to_numpy())
        return rows.assign(alert=alert, validation=validation, repetition=repetition, fold=fold or np.nan)


@dataclass(frozen=True)
class Validated(Generic[State]):
    final: Fitted[State]
    """Fitted on every training stay, or loaded from a model file."""
    predictions: pd.DataFrame
    held_out: list[tuple[str, State, Flags]]
    """For each fold of the first repetition and for the final fit: the validation, the state, and its unseen stays."""


def fit(scorer: Scorer[State], cohort: Cohort, training: Flags, *, is_final: bool = False) -> Fitted[State]:
    stays = cohort.take(training)
    state = scorer.final_fit(stays) if is_final else scorer.fit(stays)
    return Fitted(scorer, state, scorer.decide(state, stays), training)


def with_folds(cohort: Cohort, design: Design) -> Cohort:
    """The cohort with `folds`, for a scorer that tunes itself."""
    return replace(cohort, stays=cohort.stays.assign(fold=design.folds[0]))


def validate(scorer: Scorer[State], cohort: Cohort, design: Design) -> Validated[State]:
    cohort, members = with_folds(cohort, design), cohort.members(scorer.training_set or scorer.analysis_set)
    splits = [*design.splits(members)] if scorer.is_cross_validated else []
    splits.append(Split(1, None, members & design.training, members & design.holdout))
    splits = [split._replace(held_out=split.held_out & cohort.members(scorer.analysis_set)) for split in splits]

    def fit_and_predict(split: Split) -> Validated[State]:
        fitted = fit(scorer, cohort, split.training, is_final=not split.fold)
        validation = "cv" if split.fold else "holdout"
        predictions = fitted.predictions(cohort.take(split.held_out), validation, split.repetition, split.fold)
        return Validated(fitted, predictions, [(validation, fitted.state, split.held_out)] * (split.repetition == 1))

    with one_blas_thread():
        if scorer.is_thread_safe and len(splits) > 1 and cohort.markers.size >= PARALLEL_FROM:
            # Only two at once, since each copies the stays.
            parts = run_all(fit_and_predict, splits, max_threads=2)
        else:
            parts = [fit_and_predict(split) for split in splits]
    held_out = [each for part in parts for each in part.held_out]
    return Validated(parts[-1].final, stack(part.predictions for part in parts), held_out)


def leave_one_out(scorer: Scorer[State], stays: Cohort) -> pd.DataFrame:
    """Predictions that leave out a patient at a time, with all their stays, in the cohort's order."""
    own_stays = (stays.patients == patient for patient in np.unique(stays.patients))
    return stack(fit(scorer, stays, ~own).predictions(stays.take(own), "loo") for own in own_stays).sort_index()


def out_of_fold_risk(
    fit_and_score: Callable[[Flags], Floats], outcome: Floats, patients: Ints, n_folds: int, seed: int
) -> Floats:
    """Training stays' scores from an inner cross-validation, to set the threshold of a model that memorises them.

    `fit_and_score` fits on the flagged stays, and scores the others.
    """
    folds, risk = assign_folds(outcome, patients, n_folds, np.random.default_rng(seed)), np.full(len(outcome), np.nan)
    for seen in (folds != fold for fold in np.unique(folds)):
        if 0 < outcome[seen].sum() < seen.sum():
            risk[~seen] = fit_and_score(seen)
    return risk
