"""Which stays are fitted on and which are held out: folds and the holdout, by patient."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sepsimart.python_assets.arrays import Flags, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.sampling import assign_folds, assign_holdout, sample_by_outcome
from sepsimart.python_assets.study.settings import HoldoutRule, Validation


class Split(NamedTuple):
    repetition: int
    fold: int | None
    training: Flags
    held_out: Flags


@dataclass(frozen=True)
class Design:
    """Arrays over the whole cohort."""

    folds: Ints
    """Shape (repetitions, stays): each stay's fold from 1, or 0 for a stay that is never fitted on."""
    holdout: Flags

    @property
    def training(self) -> Flags:
        return np.asarray(self.folds[0] > 0)

    def take(self, rows: Flags) -> "Design":
        return Design(self.folds[:, rows], self.holdout[rows])

    def splits(self, members: Flags) -> Iterator[Split]:
        """One for each fold that holds any of the members."""
        members = members & self.training
        for repetition, folds in enumerate(self.folds, start=1):
            for fold in np.unique(folds[members]):
                yield Split(repetition, int(fold), members & (folds != fold), members & (folds == fold))


def draw_design(cohort: Cohort, analysis_set: str, settings: Validation, named_holdout: Flags | None) -> Design:
    """`named_holdout` marks the stays that a rule by site or date names; None where the study holds nothing out."""
    members, outcome, patients = cohort.members(analysis_set), cohort.outcome, cohort.patients
    holdout = np.zeros(len(cohort), dtype=bool)
    if named_holdout is not None and isinstance(settings.holdout, HoldoutRule):
        # A patient with stays on both sides goes to the holdout whole, so that no named stay informs a fit.
        holdout = members & np.isin(patients, patients[members & named_holdout])
    elif named_holdout is not None and isinstance(settings.holdout, float):
        rng = np.random.default_rng([settings.seed, 0])
        holdout[members] = assign_holdout(outcome[members], patients[members], settings.holdout, rng)
    training = members & ~holdout
    folds = np.zeros((settings.repetitions, len(cohort)), dtype=np.int64)
    for repetition, row in enumerate(folds, start=1):
        rng = np.random.default_rng([settings.seed, repetition])
        row[training] = assign_folds(outcome[training], patients[training], settings.folds, rng)
    return Design(folds, holdout)


def sample_among(cohort: Cohort, rows: Flags, max_stays: int, seed: int) -> Flags:
    """`sample_by_outcome` of these stays, as flags over the whole cohort."""
    sampled = rows.copy()
    sampled[rows] = sample_by_outcome(cohort.outcome[rows], cohort.patients[rows], max_stays, seed)
    return sampled
