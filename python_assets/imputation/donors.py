"""Synthetic donors, for an imputer that may be saved.

Real donors, even rounded, would show who was in training: a training stay finds its own value among those whose
predictions are near its own. Synthetic ones are made of the rounded quantiles of the values, those of the predictions,
and the rank correlation of the two. Iman and Conover's method pairs them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import ndtri

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.imputation.variable import Variable
from sepsimart.python_assets.stats.quantiles import (
    MIN_PATIENTS,
    NORMAL_STEPS,
    Quantiles,
    rounded_quantiles,
    varies_enough,
)

MAX_DONORS = 1000
_RANKS = (np.arange(MAX_DONORS) + 0.5) / MAX_DONORS
_SCORES = ndtri(_RANKS)
# Noise without randomness: multiples of the golden ratio spread evenly over any run of neighbouring donors.
_NOISE = ndtri((np.arange(1, MAX_DONORS + 1) * (np.sqrt(5) - 1) / 2) % 1)
_GROUP_STEPS = NORMAL_STEPS[1::2]


def without_rare_values(frame: pd.DataFrame, patients: Ints) -> pd.DataFrame:
    """Sets to missing each level that under ten patients share, and each numeric column in which too few differ."""
    kept = frame.copy()
    for name in frame.columns:
        column = frame[name]
        if pd.api.types.is_numeric_dtype(column) and column.nunique() > 1:
            if not varies_enough(column.to_numpy(dtype=float, na_value=np.nan), patients):
                kept[name] = np.nan
        else:
            sharing = pd.Series(patients).groupby(pd.factorize(column)[0]).transform("nunique")
            kept[name] = column.where(sharing.to_numpy() >= MIN_PATIENTS)
    return kept


@dataclass(frozen=True)
class DonorPool:
    """One variable's observed training values."""

    quantiles: Quantiles
    """The rounded quantiles; for a category, its levels' codes."""
    bands: Ints
    """Each stay's position in the quantiles."""
    patients: Ints
    is_category: bool

    @classmethod
    def of(cls, variable: Variable, codes: Floats, patients: Ints) -> Self:
        observed = ~np.isnan(codes)
        codes, patients = codes[observed], patients[observed]
        if variable.levels:
            quantiles = Quantiles(*np.unique(codes, return_counts=True))
        else:
            quantiles = rounded_quantiles(codes, patients)
        return cls(quantiles, _bands(codes, quantiles), patients, bool(variable.levels))

    def grouped(self, predictions: Floats) -> tuple[Floats, Ints, Floats]:
        """Synthetic donors in groups, from each stay's prediction.

        Returns each group's prediction, each group's size, and the donors' values.
        """
        groups = rounded_quantiles(predictions, self.patients, _GROUP_STEPS)
        group_ranks, counts = _mid_ranks(groups.counts), self.quantiles.counts
        predicted = group_ranks[_bands(predictions, groups)]
        order = np.arange(len(counts))
        if self.is_category:
            # Levels have no order of their own, so they take that of their mean predictions.
            order = np.argsort(np.bincount(self.bands, predicted) / counts, kind="stable")
        band_ranks = _mid_ranks(counts[order])
        observed = _covariance(predicted, band_ranks[np.argsort(order)][self.bands])
        group, band = _spread(groups.counts), _spread(counts[order])

        def paired(correlation: float) -> Ints:
            return band[np.argsort(np.argsort(correlation * _SCORES + np.sqrt(1 - correlation**2) * _NOISE))]

        def excess(correlation: float) -> float:
            return _covariance(group_ranks[group], band_ranks[paired(correlation)]) - observed

        if excess(0) >= 0:
            correlation = 0.0
        elif excess(1) <= 0:
            correlation = 1.0
        else:
            correlation = round(brentq(excess, 0, 1, xtol=1e-4), 3)
        donors = self.quantiles.values[order][paired(correlation)]
        used, sizes = np.unique(group, return_counts=True)
        return groups.values[used], sizes, donors[np.lexsort((donors, group))]


def _bands(values: Floats, quantiles: Quantiles) -> Ints:
    return np.searchsorted(np.sort(values)[np.cumsum(quantiles.counts) - 1], values)


def _spread(counts: Ints) -> Ints:
    """Each donor's band, in order, so that the bands keep their shares."""
    return np.searchsorted(np.cumsum(counts) / counts.sum(), _RANKS)


def _mid_ranks(counts: Ints) -> Floats:
    return np.asarray((np.cumsum(counts) - counts / 2) / counts.sum())


def _covariance(first: Floats, second: Floats) -> float:
    return float(np.mean(first * second) - first.mean() * second.mean())
