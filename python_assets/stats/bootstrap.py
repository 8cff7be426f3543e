"""The percentile bootstrap over patients.

A draw is a count per patient, so no score is sorted twice: one sparse product tallies a whole block of draws.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from sepsimart.python_assets.arrays import Flags, Floats, Ints, or_ones
from sepsimart.python_assets.stats.estimate import Estimate, with_interval

MAX_BOOTSTRAP_STAYS = 50_000
"""With more stays than this, intervals are analytic, since the bootstrap would be slow and add nothing."""
MIN_USABLE_SHARE = 0.8
"""An interval needs this share of draws in which the metric is defined.

Two patients with an event meet it, and a single one does not.
"""
BLOCK = 32
CACHED_WEIGHTS = 200_000
"""The numbers in one block of draws, chosen so that a block fits in the processor's cache."""
MAX_KEPT_COUNTS = 200_000_000


class Draws:
    """How often each patient is drawn in each resample. The same seed and size give the same draws."""

    def __init__(self, n_patients: int, n_draws: int, seed: int) -> None:
        self.n_patients, self.n_draws, self.seed = n_patients, n_draws, seed
        self._kept = list(self._generate()) if n_patients * n_draws <= MAX_KEPT_COUNTS else None

    def weights(self, patients: Ints) -> Iterator[Floats]:
        """How often the stays of these patients are drawn: arrays of shape (stays, a few draws)."""
        blocks = (counts.take(patients, axis=0) for counts in self._kept or self._generate())
        while batch := list(islice(blocks, 1 + CACHED_WEIGHTS // (BLOCK * len(patients)))):
            yield np.concatenate(batch, axis=1, dtype=float)

    def _generate(self) -> Iterator[NDArray[np.uint8]]:
        rng, n = np.random.default_rng(self.seed), self.n_patients
        for start in range(0, self.n_draws, BLOCK):
            size = min(BLOCK, self.n_draws - start)
            counts = [np.bincount(rng.integers(n, size=n), minlength=n) for _ in range(size)]
            yield np.array(counts, dtype=np.uint8).T.copy()


def draws_for(patients: Ints, n_draws: int, seed: int) -> Draws | None:
    """The draws for stays of these patients, numbered from 0. None where there are too many stays to bootstrap."""
    return Draws(int(patients.max()) + 1, n_draws, seed) if 0 < len(patients) <= MAX_BOOTSTRAP_STAYS else None


class Ranking:
    """One set of scores, sorted once so that the AUROC and AUPRC of any bootstrap draw are quick to compute."""

    def __init__(self, risk: Floats, is_event: Flags, censoring_weights: Floats | None = None) -> None:
        counts = or_ones(censoring_weights, risk)
        # Both curves gain area only at an event's score, so the non-events between two such scores are counted
        # together.
        levels = np.unique(-risk[is_event])
        level = np.searchsorted(levels, -risk)
        is_tied = ~is_event & np.isin(-risk, levels)

        def tally(rows: Flags, n_levels: int) -> csr_array:
            return csr_array((counts[rows], (level[rows], np.flatnonzero(rows))), shape=(n_levels, len(risk)))

        self._events = tally(is_event, len(levels))
        self._non_events = tally(~is_event, len(levels) + 1)
        self._tied_levels = np.unique(level[is_tied])
        self._tied = tally(is_tied, len(levels))[self._tied_levels]

    def areas(self, weights: Floats) -> tuple[Floats, Floats]:
        """AUROC and average precision for each column of weights; NaN where a draw lacks events or non-events."""
        events = self._events @ weights
        true_alerts, false_alerts = np.cumsum(events, axis=0), np.cumsum(self._non_events @ weights, axis=0)
        n_events, n_non_events, false_alerts = true_alerts[-1], false_alerts[-1], false_alerts[:-1]
        n_events = np.where((n_events > 0) & (n_non_events > 0), n_events, np.nan)
        ties = np.einsum("ij,ij->j", events[self._tied_levels], self._tied @ weights)
        misranked = np.einsum("ij,ij->j", events, false_alerts) - ties / 2
        precision = true_alerts / np.maximum(true_alerts + false_alerts, 1)
        return 1 - misranked / (n_events * n_non_events), np.einsum("ij,ij->j", events, precision) / n_events


def percentile_interval(estimate: float, resampled: Floats) -> Estimate:
    """The 95% percentile interval, leaving out draws in which the metric is undefined."""
    usable = resampled[~np.isnan(resampled)]
    if len(usable) < MIN_USABLE_SHARE * len(resampled):
        return Estimate(float(estimate), note="no interval: too many bootstrap draws lack events or non-events")
    low, high = np.percentile(usable, [2.5, 97.5])
    return with_interval(estimate, low, high, "bootstrap")
