"""How much a marker's energy says about the outcome."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.bins import rank_bins
from sepsimart.python_assets.study.settings import Binning

N_BINS = 5
EPSILON = 1e-6


class Signals(NamedTuple):
    information_gain_bits: float
    mutual_information_nats: float
    spearman_rho: float

    @property
    def strength(self) -> float:
        """The geometric mean of the three; 0 for a marker without energy. An undefined correlation counts as 0."""
        if np.isnan(self.mutual_information_nats):
            return 0.0
        return float(np.cbrt(np.prod(np.abs(np.nan_to_num(np.array(self))) + EPSILON)))


def average_ranks(values: Floats) -> Floats:
    """SciPy's rankdata, without its stable sort: several times faster on a marker's many ties."""
    level, levels = pd.factorize(values, sort=True)
    counts = np.bincount(level, minlength=len(levels))
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[level])


def marker_signals(energy: Floats, outcome: Floats, binning: Binning) -> Signals:
    observed = ~np.isnan(energy)
    if not observed.any():
        return Signals(np.nan, np.nan, np.nan)
    energy, outcome = energy[observed], outcome[observed]
    ranks = average_ranks(energy)
    nats = _mutual_information(rank_bins(ranks, N_BINS) if binning == "rank" else _quantile_edge_bins(energy), outcome)
    # A binary outcome's ranks are a linear function of it, so this is Spearman's correlation.
    rho = float(np.corrcoef(ranks, outcome)[0, 1]) if np.ptp(outcome) > 0 else np.nan
    return Signals(nats / float(np.log(2)), nats, rho)


def _mutual_information(bins: Ints, outcome: Floats) -> float:
    joint = np.bincount(2 * bins + outcome.astype(np.int64), minlength=2 * N_BINS).reshape(-1, 2) / len(bins)
    return max(float(rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum()), 0.0)


def _quantile_edge_bins(energy: Floats) -> Ints:
    from sklearn.preprocessing import KBinsDiscretizer

    # Linear quantiles were the default of the scikit-learn release that the paper used.
    binner = KBinsDiscretizer(N_BINS, encode="ordinal", strategy="quantile", quantile_method="linear", subsample=None)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Bins whose width are too small")
        return np.asarray(binner.fit_transform(energy[:, None])[:, 0], dtype=np.int64)
