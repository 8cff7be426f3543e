"""Variances and tests that allow for patients with several stays, which are not independent."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints

ONE_STAY_EACH = "tested on one stay of each patient"


def first_stays(patients: Ints) -> Flags:
    """One stay of each patient, the first in the cohort's order, for a test that has no clustered form."""
    return ~pd.Index(patients).duplicated()


def has_repeats(patients: Ints) -> bool:
    return bool(np.bincount(patients).max(initial=0) > 1)


def sandwich(influences: Floats, patients: Ints) -> Floats:
    """The covariance of several estimates, clustered by patient. A row says how far each stay moves one of them."""
    by_patient = np.array([np.bincount(patients, influence) for influence in influences])
    return np.asarray(by_patient @ by_patient.T)


def clustered_variance(influence: Floats, patients: Ints) -> float:
    """The sandwich of a single estimate."""
    return float(sandwich(influence[None], patients)[0, 0])


def effective_size(hits: Flags, patients: Ints, weights: Floats) -> float:
    """How many independent, unweighted stays would give this proportion the same variance; at most all there are."""
    n, total = len(hits), float(weights.sum())
    if not has_repeats(patients) and (weights == 1).all():
        return n
    if hits.all() or not hits.any():
        # With one outcome only, the correlation within patients cannot be estimated, so assume that it is perfect.
        return total**2 / clustered_variance(weights, patients)
    share = float(weights[hits].sum()) / total
    binomial = share * (1 - share) / n
    return n * binomial / max(clustered_variance(weights * (hits - share) / total, patients), binomial)
