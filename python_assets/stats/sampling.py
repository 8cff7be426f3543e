"""Seeded folds, holdouts and samples, which keep each patient's stays together."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints


def sample_patients(patients: Ints, max_stays: int, seed: int) -> Flags:
    """Random patients with all their stays, up to the limit. Everybody where the stays are within it."""
    patient, _ = pd.factorize(patients)
    n_stays = np.bincount(patient)
    order = np.random.default_rng(seed).permutation(len(n_stays))
    return np.isin(patient, order[np.cumsum(n_stays[order]) <= max_stays])


def sample_by_outcome(outcome: Floats, patients: Ints, max_stays: int, seed: int) -> Flags:
    """A sample of patients with about `max_stays` stays, stratified so that a rare outcome keeps its share."""
    if len(outcome) <= max_stays:
        return np.ones(len(outcome), dtype=bool)
    return assign_holdout(outcome, patients, max_stays / len(outcome), np.random.default_rng(seed))


def assign_folds(outcome: Floats, patients: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Stratified folds, numbered from 1, that keep each patient's stays together.

    Patients with the same numbers of events and stays are shuffled and dealt out in turn. scikit-learn's
    StratifiedGroupKFold loops over patients in Python, which takes minutes on a large cohort.
    """
    patient, order = _shuffle_within_strata(outcome, patients, rng)
    fold_of_patient = np.empty(len(order), dtype=np.int64)
    fold_of_patient[order] = np.arange(len(order)) % n_folds + 1
    return fold_of_patient[patient]


def assign_holdout(outcome: Floats, patients: Ints, share: float, rng: np.random.Generator) -> Flags:
    """A stratified share of the patients, with all their stays."""
    patient, order = _shuffle_within_strata(outcome, patients, rng)
    is_held_out = np.empty(len(order), dtype=bool)
    is_held_out[order] = np.diff(np.round(np.arange(len(order) + 1) * share)) > 0
    return is_held_out[patient]


def _shuffle_within_strata(outcome: Floats, patients: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    patient, _ = pd.factorize(patients)
    n_stays, n_events = np.bincount(patient), np.bincount(patient, outcome)
    return patient, np.lexsort((rng.permutation(len(n_stays)), -n_stays, -n_events))
