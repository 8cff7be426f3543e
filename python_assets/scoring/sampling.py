"""The seeded sample that a costly analysis works on when the cohort is large."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Ints


def sample_patients(patients: Ints, max_stays: int, seed: int) -> Flags:
    """Random patients with all their stays, up to the limit. Everybody where the stays are within it."""
    patient, _ = pd.factorize(patients)
    n_stays = np.bincount(patient)
    order = np.random.default_rng(seed).permutation(len(n_stays))
    return np.isin(patient, order[np.cumsum(n_stays[order]) <= max_stays])
