"""The seeded sample that a costly analysis works on when the cohort is large."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.design import assign_holdout


def sample_patients(patients: Ints, max_stays: int, seed: int) -> Flags:
    """Random patients with all their stays, up to the limit. Everybody where the stays are within it."""
    patient, _ = pd.factorize(patients)
    n_stays = np.bincount(patient)
    order = np.random.default_rng(seed).permutation(len(n_stays))
    return np.isin(patient, order[np.cumsum(n_stays[order]) <= max_stays])


def sample_by_outcome(outcome: Floats, patients: Ints, max_stays: int, seed: int) -> Flags:
    """The same, stratified so that a rare outcome keeps its share. It has about as many stays as the limit."""
    if len(outcome) <= max_stays:
        return np.ones(len(outcome), dtype=bool)
    return assign_holdout(outcome, patients, max_stays / len(outcome), np.random.default_rng(seed))


def sample_among(cohort: Cohort, rows: Flags, max_stays: int, seed: int) -> Flags:
    """`sample_by_outcome` of these stays, as flags over the whole cohort."""
    sampled = rows.copy()
    sampled[rows] = sample_by_outcome(cohort.outcome[rows], cohort.patients[rows], max_stays, seed)
    return sampled
