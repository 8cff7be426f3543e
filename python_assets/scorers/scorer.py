"""Everything that ranks stays is a scorer, and one function validates them all."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Generic, Literal, TypeVar

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design, Split
from sepsimart.python_assets.stats.decision import Decision, fit_decision
from sepsimart.python_assets.threads import one_blas_thread, run_all

Kind = Literal["index", "learner", "baseline", "comparator", "marker", "twin"]
Fit = TypeVar("Fit")
MAX_LEAVE_ONE_OUT_STAYS = 500
SIDE_BY_SIDE_FROM = 10_000


@dataclass(frozen=True, kw_only=True)
class Scorer(ABC, Generic[Fit]):
    """A recipe. `fit` turns training stays into plain parameters, and `risk_score` needs only those."""

    name: str
    label: str
    kind: Kind
    analysis_set: str = "index"
    is_log_odds: bool = False
    """True where the risk score is already the log-odds of the event, and so needs no logistic map."""
    twin_of: str | None = None
    """For a sensitivity analysis, the scorer that it varies."""

    @abstractmethod
    def fit(self, training: Cohort) -> Fit: ...

    @abstractmethod
    def risk_score(self, fit: Fit, cohort: Cohort) -> Floats:
        """Higher for more risk; NaN for a stay that cannot be scored."""

    def training_risk(self, fit: Fit, training: Cohort) -> Floats:
        """The scores that set the threshold. A scorer that memorises its training stays gives out-of-sample ones."""
        return self.risk_score(fit, training)

    def probability(self, decision: Decision, risk: Floats) -> Floats:
        return decision.probability(risk)

    def n_parameters(self, fit: Fit) -> float | None:
        """How many parameters were learned from the outcome, where they can be counted."""
        return None

    def fit_with_decision(self, training: Cohort) -> tuple[Fit, Decision]:
        fit = self.fit(training)
        risk = self.training_risk(fit, training)
        return fit, fit_decision(risk, training.outcome, training.weights, is_log_odds=self.is_log_odds)

    def describe(self, fit: Fit, decision: Decision) -> pd.DataFrame:
        """Its row of `scorers`."""
        row = {"scorer": self.name, "label": self.label, "kind": self.kind, "analysis_set": self.analysis_set}
        return pd.DataFrame(
            [row | {"twin_of": self.twin_of, "n_parameters": self.n_parameters(fit)} | asdict(decision)]
        )


@dataclass(frozen=True)
class Validated(Generic[Fit]):
    fit: Fit
    """Fitted on every training stay."""
    decision: Decision
    description: pd.DataFrame
    predictions: pd.DataFrame
    """Out of sample: `cv` rows, and `holdout` rows where there is one. An unscored stay has a NaN score."""
    fold_fits: dict[int, Fit]
    """The first repetition's fits, by the fold that each did not see."""


def validate(scorer: Scorer[Fit], cohort: Cohort, design: Design) -> Validated[Fit]:
    members = cohort.members(scorer.analysis_set)
    final = Split(1, None, members & design.training, members & design.holdout)

    def fit_and_predict(split: Split) -> tuple[Fit, Decision, pd.DataFrame]:
        fit, decision = scorer.fit_with_decision(cohort.take(split.training))
        if not split.held_out.any():
            return fit, decision, pd.DataFrame()
        validation = "cv" if split.fold else "holdout"
        held_out = cohort.take(split.held_out)
        return fit, decision, predict(scorer, fit, decision, held_out, validation, split.repetition, split.fold)

    splits = [*design.splits(members), final]
    # Small fits spend their time in the interpreter, where threads only queue. Each large one copies the stays.
    with one_blas_thread():
        results = run_all(fit_and_predict, splits, side_by_side=len(cohort) >= SIDE_BY_SIDE_FROM, max_threads=2)
    fit, decision, _ = results[-1]
    fold_fits = {
        split.fold: result[0]
        for split, result in zip(splits, results, strict=True)
        if split.fold and split.repetition == 1
    }
    return Validated(fit, decision, scorer.describe(fit, decision), stack(rows for *_, rows in results), fold_fits)


def leave_one_out(scorer: Scorer[Fit], stays: Cohort) -> pd.DataFrame:
    """Predictions that leave out a patient at a time, with all their stays, in the cohort's order."""
    own_stays = (stays.patients == patient for patient in np.unique(stays.patients))
    return stack(
        predict(scorer, *scorer.fit_with_decision(stays.take(~own)), stays.take(own), "loo") for own in own_stays
    ).sort_index()


def predict(
    scorer: Scorer[Fit],
    fit: Fit,
    decision: Decision,
    cohort: Cohort,
    validation: str,
    repetition: int = 1,
    fold: int | None = None,
) -> pd.DataFrame:
    """Rows of `predictions` for stays that the fit did not see, indexed like the cohort."""
    risk = scorer.risk_score(fit, cohort)
    return pd.DataFrame(
        {
            "scorer": scorer.name,
            "validation": validation,
            "repetition": repetition,
            "fold": np.nan if fold is None else fold,
            "stay_id": cohort.stays["stay_id"],
            "risk_score": risk,
            "probability": scorer.probability(decision, risk),
            "alert": decision.alert(risk),
        }
    )


def final_scores(scorer: Scorer[Fit], fit: Fit, decision: Decision, cohort: Cohort, in_sample: Flags) -> pd.DataFrame:
    """Rows of `scores` for every stay that a scorer without imputation can score."""
    risk = scorer.risk_score(fit, cohort)
    rows = cohort.stays[["stay_id"]].assign(
        scorer=scorer.name,
        risk_score=risk,
        probability=scorer.probability(decision, risk),
        in_sample=in_sample,
        n_imputed=0,
    )
    return rows[~np.isnan(risk)]


def stack(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One frame of all the rows; an empty one where there are none."""
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled) if filled else pd.DataFrame()
