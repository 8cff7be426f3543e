"""The fitted index, and its scores in NumPy. The result gate compares the SQL scores with these."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats
from sepsimart.python_assets.scorers.index.energy import scale_bounds, takes_log, to_energy, transform
from sepsimart.python_assets.scorers.index.weights import Signals, marker_signals
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.settings import MIN_COVERAGE, IndexSettings, Scaling

TIERS = ("very_low", "at_risk", "sufficient")
# SQL and NumPy differ in the last bits, so both round to this before they compare or choose.
DECIMALS = 12


@dataclass(frozen=True)
class IndexModel:
    """Methods take values of shape (stays, markers), in the panel's order and canonical units."""

    panel: tuple[Marker, ...]
    parameters: pd.DataFrame
    """A row per marker: the table `marker_weights`."""
    tier_cuts: tuple[float, float] = (np.nan, np.nan)
    """The highest index of the first and of the second tier."""

    def column(self, name: str) -> Floats:
        return self.parameters[name].to_numpy(dtype=float)

    def energies(self, values: Floats) -> Floats:
        transformed = transform(values, self.panel, self.parameters["is_logged"].tolist())
        return to_energy(transformed, self.panel, self.column("scale_low"), self.column("scale_high"))

    def bei(self, values: Floats) -> Floats:
        """NaN for a stay with too little of the panel, or with only markers that have no weight."""
        energies = self.energies(values)
        weights = np.where(np.isnan(energies), 0, self.column("weight"))
        # Summed marker by marker, so that a stay's score has the same bits alone or in a batch.
        weighted, total = sum(np.nan_to_num(energies * weights).T), sum(weights.T)
        scorable = is_covered(values) & (total > 0)
        bei: Floats = np.divide(weighted, total, out=np.full(len(values), np.nan), where=scorable)
        return np.round(bei, DECIMALS)

    def tipping_contributions(self, values: Floats) -> Floats:
        contributions = self.column("weight") * (self.energies(values) - self.column("mean_energy"))
        return np.where(is_covered(values)[:, None], contributions, np.nan)

    def tipping_markers(self, values: Floats) -> list[str | None]:
        """The marker with the most negative contribution, the first by name among equals; None if none is negative."""
        names = np.array([marker.name for marker in self.panel], dtype=object)
        by_name = np.argsort(names)
        contributions = np.nan_to_num(np.round(self.tipping_contributions(values), DECIMALS))[:, by_name]
        tipping = names[by_name][contributions.argmin(axis=1)]
        tipping[contributions.min(axis=1) >= 0] = None
        return list(tipping)

    def tiers(self, bei: Floats) -> list[str | None]:
        tier = np.searchsorted(np.array(self.tier_cuts) + 10.0**-DECIMALS / 2, bei)
        return list(np.array([*TIERS, None], dtype=object)[np.where(np.isnan(bei), len(TIERS), tier)])

    def with_tiers(self, training: Floats) -> Self:
        """With its tiers cut at the thirds of these stays' index."""
        bei = self.bei(training)
        first, second = (np.nan, np.nan) if np.isnan(bei).all() else np.nanquantile(bei, [1 / 3, 2 / 3])
        return replace(self, tier_cuts=(first, second))

    def with_equal_weights(self) -> Self:
        """The model behind `bei_equal`. It has no tiers."""
        equal = self.parameters.assign(weight=self.parameters["equal_weight"])
        return replace(self, parameters=equal, tier_cuts=(np.nan, np.nan))


def is_covered(values: Floats) -> Flags:
    return np.asarray((~np.isnan(values)).mean(axis=1) >= MIN_COVERAGE)


def fit_equal_index(values: Floats, panel: Sequence[Marker], scaling: Scaling) -> IndexModel:
    """The scales alone, which do not look at the outcome."""
    is_logged = [takes_log(column, marker) for column, marker in zip(values.T, panel, strict=True)]
    transformed = transform(values, panel, is_logged)
    low, high = np.array([scale_bounds(column, scaling) for column in transformed.T]).T
    equal = _shares((~np.isnan(low)).astype(float))
    parameters = {
        "marker": [marker.name for marker in panel],
        "weight": equal,
        "equal_weight": equal,
        "n_observed": (~np.isnan(values)).sum(axis=0),
        "is_logged": is_logged,
        "scale_low": low,
        "scale_high": high,
    }
    return IndexModel(tuple(panel), pd.DataFrame(parameters))


def fit_index(values: Floats, outcome: Floats, panel: Sequence[Marker], settings: IndexSettings) -> IndexModel:
    """Fit on stays of the index set: a known outcome, and enough of the panel."""
    scales = fit_equal_index(values, panel, settings.scaling)
    energies = scales.energies(values)
    signals = [marker_signals(energy, outcome, settings.binning) for energy in energies.T]
    strength = np.array([signal.strength for signal in signals])
    rho, n_observed = np.array([signal.spearman_rho for signal in signals]), scales.column("n_observed")
    notes = {
        "never observed in training": n_observed == 0,
        "constant in training": strength == 0,
        "observed with one outcome only": np.isnan(rho),
    }
    # Built in one go, since a permutation test fits hundreds of times and pandas is slow to add a column.
    parameters = {
        **{str(name): column.to_numpy() for name, column in scales.parameters.items()},
        **dict(zip(Signals._fields, np.transpose(signals), strict=True)),
        "weight": _shares(strength),
        "mean_energy": np.nansum(energies, axis=0) / np.where(strength > 0, n_observed, np.nan),
        "direction_agrees": pd.arrays.BooleanArray(rho <= 0, mask=np.isnan(rho)),
        "note": np.select(list(notes.values()), list(notes), np.array(None)),
    }
    return IndexModel(tuple(panel), pd.DataFrame(parameters)).with_tiers(values)


def _shares(amounts: Floats) -> Floats:
    return amounts / amounts.sum() if amounts.any() else amounts
