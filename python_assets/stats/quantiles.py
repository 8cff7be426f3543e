"""Rounded quantiles: what a saved model keeps of a variable in place of any patient's value.

The sorted values are cut into bands of at least ten patients, and a rounded value in the middle stands for each band.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from sepsimart.python_assets.arrays import Floats, Ints

MIN_PATIENTS = 10
NORMAL_STEPS = ndtr(np.linspace(-2.75, 2.75, 63))
"""Quantile levels at even steps of the normal score. They are closer in the tails, where risk changes fastest."""
FINE_STEPS = np.union1d(np.arange(1, 1024) / 1024, NORMAL_STEPS)
"""Quantile levels as fine as the 1,024 bins that a learner makes at most."""


@dataclass(frozen=True)
class Quantiles:
    values: Floats
    """Ascending."""
    counts: Ints
    """The number of stays in each value's band."""


def rounded_quantiles(values: Floats, patients: Ints, shares: Floats = NORMAL_STEPS) -> Quantiles:
    """A rounded value for each band, the bands ending near these quantile levels. None under ten patients."""
    observed = np.flatnonzero(~np.isnan(values))
    order = observed[np.argsort(values[observed])]
    ranked, owners = values[order], patients[order]
    if not has_enough(owners):
        return Quantiles(np.empty(0), np.empty(0, dtype=np.int64))
    counts = np.diff(band_starts(ranked, owners, shares, MIN_PATIENTS), append=len(ranked))
    bands = np.repeat(np.arange(len(counts)), counts)
    # Each patient counts once in a band, so that nobody's many stays can set its value.
    is_first = ~pd.Index(bands * (owners.max() + 1) + owners).duplicated()
    ranked, sizes = ranked[is_first], np.bincount(bands[is_first])
    ends = np.cumsum(sizes)
    lower, upper = ranked[ends - sizes + sizes // 4], ranked[ends - 1 - sizes // 4]
    return Quantiles(np.array(list(map(_round_between, lower.tolist(), upper.tolist()))), counts)


def varies_enough(values: Floats, patients: Ints) -> bool:
    """Whether some cut leaves at least ten patients on each side."""
    return len(rounded_quantiles(values, patients).values) > 1


def split_points(values: Floats, patients: Ints) -> Floats:
    """Where a learner may split: midway between neighbouring rounded quantiles."""
    quantiles = rounded_quantiles(values, patients, FINE_STEPS).values
    # Just below the middle, so that a value exactly there stays on one side after a unit conversion's rounding.
    return np.asarray(quantiles[:-1] + np.diff(quantiles) * (0.5 - 1e-9))


def nearest_points(cuts: Floats, points: Floats, ranked: Floats) -> Floats:
    """For each cut, the split point that sends the fewest of these sorted values to the other side."""
    ranks = np.searchsorted(ranked, points)
    return points[np.searchsorted((ranks[:-1] + ranks[1:]) / 2, np.searchsorted(ranked, cuts))]


def band_starts(ranked: Floats, owners: Ints, shares: Floats, min_patients: int) -> Ints:
    """Where each band begins among the sorted values, which belong to these patients. Equal values share a band."""
    below = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))
    levels = ranked[below]
    # A value that spans several quantile levels gets a band of its own, so a band may also start just after it.
    holding = np.searchsorted(below, shares * len(ranked), side="right") - 1
    candidates = np.union1d(holding, holding[1:][np.diff(holding) == 0] + 1)
    # Levels that differ only by rounding, as after a change of unit, count as equal.
    distinct = np.flatnonzero(~np.isclose(levels[1:], levels[:-1], rtol=1e-9, atol=0)) + 1
    following = np.unique(np.searchsorted(distinct, candidates))
    starts = [0]
    for start in below[distinct[following[following < len(distinct)]]]:
        if has_enough(owners[starts[-1] : start], min_patients) and has_enough(owners[start:], min_patients):
            starts.append(start)
    return np.array(starts)


def has_enough(patients: Ints, min_patients: int = MIN_PATIENTS) -> bool:
    """Whether these stays belong to at least `min_patients` different patients."""
    # Looking at the first few stays is nearly always enough, and much faster.
    return any(len(set(part.tolist())) >= min_patients for part in (patients[: 4 * min_patients], patients))


def _round_between(lower: float, upper: float) -> float:
    """The midpoint of a band's quartiles, rounded coarsely enough not to reveal one patient's value."""
    if math.isclose(lower, upper):
        return float(f"{lower:.10g}")
    # The margin keeps 2.3 - 2.2, which is 0.0999..., at one decimal.
    return round((lower + upper) / 2, -math.floor(math.log10(upper - lower) + 1e-6))
