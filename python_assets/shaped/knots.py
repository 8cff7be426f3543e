"""Where a marker's curve may bend."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from sepsimart.python_assets.arrays import Floats, Ints

MAX_KNOTS = 64
MIN_PATIENTS_PER_KNOT = 5
# Even steps of the normal score, which are finer in the tails than even steps of rank: risk changes fastest there.
_SHARES = ndtr(np.linspace(-2.75, 2.75, MAX_KNOTS - 1))


@dataclass(frozen=True)
class Knots:
    """Each knot is the mean of a run of training values, so that none gives away one patient's value."""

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
    """None where the observed values do not make two runs. Equal values always share a run."""
    observed = np.flatnonzero(~np.isnan(values))
    owners = patients[observed[np.argsort(values[observed])]]
    levels, counts = np.unique(values[observed], return_counts=True)
    if len(levels) < 2:
        return None
    below, n = np.cumsum(counts) - counts, counts.sum()
    # A run may start on either side of the level that holds a wanted rank, so that a common value stands alone.
    holding = np.searchsorted(below, _SHARES * n, side="right") - 1
    candidates = np.union1d(holding, holding[1:][np.diff(holding) == 0] + 1)
    # Levels that differ only by rounding, as after a change of unit, count as equal.
    distinct = np.flatnonzero(~np.isclose(levels[1:], levels[:-1], rtol=1e-9, atol=0)) + 1
    following = np.unique(np.searchsorted(distinct, candidates))
    starts = [0]
    for start in distinct[following[following < len(distinct)]]:
        if _are_enough(owners[below[starts[-1]] : below[start]]) and _are_enough(owners[below[start] :]):
            starts.append(start)
    if len(starts) < 2:
        return None
    sizes = np.add.reduceat(counts, starts)
    # Measured from the run's first level, so that a run of equal values has exactly that value.
    first = levels[starts]
    excess = counts * (levels - np.repeat(first, np.diff(starts, append=len(levels))))
    return Knots(first + np.add.reduceat(excess, starts) / sizes, sizes.astype(float))


def _are_enough(patients: Ints) -> bool:
    # The first few nearly always settle it.
    return any(len(set(part.tolist())) >= MIN_PATIENTS_PER_KNOT for part in (patients[:20], patients))
