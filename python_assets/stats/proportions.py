"""Intervals for proportions."""

import numpy as np
from numpy.typing import ArrayLike

from sepsimart.python_assets.arrays import Flags, Floats, Ints, or_ones
from sepsimart.python_assets.stats.estimate import Z_95, Estimate
from sepsimart.python_assets.stats.repeats import effective_size, has_repeats


def wilson_interval(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson interval, element by element; NaN without trials. SciPy's takes no fractional counts."""
    k, n = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    n = np.where(n > 0, n, np.nan)
    centre = (k + Z_95**2 / 2) / (n + Z_95**2)
    half_width = Z_95 * np.sqrt(k * (n - k) / n + Z_95**2 / 4) / (n + Z_95**2)
    # At 0 and 1 rounding could leave the proportion just outside its own interval.
    return np.clip(centre - half_width, 0, k / n), np.clip(centre + half_width, k / n, 1)


def proportion(hits: Flags, patients: Ints, weights: Floats | None = None) -> Estimate:
    """The share of hits, with a Wilson interval.

    With weights or repeated patients it uses the effective sample size.
    """
    weights = or_ones(weights, hits)
    share, size = float(np.average(hits, weights=weights)), effective_size(hits, patients, weights)
    low, high = wilson_interval(share * size, size)
    method = "wilson_clustered" if has_repeats(patients) else "wilson"
    return Estimate(share, min(float(low), share), max(float(high), share), method)
