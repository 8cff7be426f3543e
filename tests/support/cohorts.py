"""Small synthetic cohorts in memory, for tests of the statistics."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.scorers.index.model import is_covered
from sepsimart.python_assets.stats.sampling import assign_folds
from sepsimart.python_assets.study.catalogue import Marker, catalogue

SHARED = Path(__file__).parents[3] / "shared"
needs_real_cohorts = pytest.mark.skipif(not SHARED.is_dir(), reason="the real cohorts are not beside the project")


def cohort_of(markers, outcome, *, patients=None, covariates=None, comparators=None, days=None, weights=1):
    """A cohort from plain columns. A marker outside the catalogue is bad when high."""
    markers = pd.DataFrame(markers, dtype=float).reset_index(drop=True).sort_index(axis=1)
    outcome = np.asarray(outcome, dtype=float)
    known, covered = ~np.isnan(outcome), is_covered(markers.to_numpy())
    stays = pd.DataFrame(
        {
            "stay_id": [f"s{position:07d}" for position in markers.index],
            "patient": markers.index if patients is None else pd.factorize(np.asarray(patients))[0],
            "outcome": outcome,
            "outcome_status": np.select([outcome == 1, outcome == 0], ["event", "no_event"], "unknown"),
            "follow_up_days": np.nan if days is None else np.asarray(days, dtype=float),
            "survival_event": np.nan if days is None else outcome,
            "weight": np.where(known, weights, np.nan),
        }
    )
    sets = {
        "all": True,
        "outcome_known": known,
        "scored": covered,
        "index": known & covered,
        "complete_case": known & markers.notna().all(axis=1),
        "event_in_window": False,
    }
    return Cohort(
        panel=tuple(catalogue().get(name, Marker(name, name, "", "high_is_bad")) for name in markers),
        stays=stays,
        markers=markers,
        covariates=pd.DataFrame(covariates, index=markers.index),
        comparators=pd.DataFrame(comparators, index=markers.index),
        sets=pd.DataFrame(sets, index=markers.index),
    )


def design_of(cohort, *, folds=5, repetitions=1, holdout=None, seed=0):
    holdout = np.zeros(len(cohort), dtype=bool) if holdout is None else np.asarray(holdout)
    rows, rng = cohort.members("outcome_known") & ~holdout, np.random.default_rng(seed)
    assigned = np.zeros((repetitions, len(cohort)), dtype=np.int64)
    for repetition in assigned:
        repetition[rows] = assign_folds(cohort.outcome[rows], cohort.patients[rows], folds, rng)
    return Design(assigned, holdout)
