"""Where a marker's curve may bend while it is fitted."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.quantiles import NORMAL_STEPS, band_starts

MIN_PATIENTS_PER_KNOT = 5


@dataclass(frozen=True)
class Knots:
    """Each knot is the mean of a band of training values."""

    values: Floats
    counts: Floats

    def normal_scores(self, severity: Floats) -> Floats:
        """The normal score of each knot's average rank, where the knots are ranked by `severity`."""
        _, level = np.unique(severity, return_inverse=True)
        counts = np.bincount(level, self.counts)
        return np.asarray(ndtri((np.cumsum(counts) - counts / 2) / counts.sum())[level])

    def position(self, values: Floats) -> Floats:
        """Each value as a fractional knot number, held at the two ends; NaN where it is missing."""
        return np.asarray(np.interp(values, self.values, np.arange(len(self.values), dtype=float)))


def place_knots(values: Floats, patients: Ints) -> Knots | None:
    """One marker's knots, or None where its observed values do not make two bands."""
    observed = np.flatnonzero(~np.isnan(values))
    order = observed[np.argsort(values[observed])]
    ranked = values[order]
    if len(order) < 2 or len(starts := band_starts(ranked, patients[order], NORMAL_STEPS, MIN_PATIENTS_PER_KNOT)) < 2:
        return None
    sizes = np.diff(starts, append=len(ranked))
    # Measured from the band's first value, so that a band of equal values has exactly that value.
    excess = np.add.reduceat(ranked - np.repeat(ranked[starts], sizes), starts)
    return Knots(ranked[starts] + excess / sizes, sizes.astype(float))
