"""Every reading in the window, in memory."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from sepsimart.python_assets.arrays import Floats, Ints


class Series(NamedTuple):
    """One variable's readings, in order of stay, time and value."""

    row: Ints
    """The reading's stay, as its place among the stays that were asked for."""
    hours: Floats
    """Since time zero. A value without a time is dated at the start of the window."""
    value: NDArray[Any]
    """Floats, or text for a category."""

    def before(self, rows: Ints, hours: Ints) -> tuple[Ints, Ints]:
        """For each row and the whole hour beside it, where the stay's earlier readings begin and end."""
        # One whole number orders the readings by stay and then by hour.
        keys = (self.row << 32) + np.floor(self.hours).astype(np.int64)
        sizes = np.bincount(self.row, minlength=rows.max(initial=0) + 1)
        return (np.cumsum(sizes) - sizes)[rows], np.searchsorted(keys, (rows << 32) + hours)

    def n_before(self, rows: Ints, hours: Ints) -> Ints:
        first, end = self.before(rows, hours)
        return end - first


class _Coded(NamedTuple):
    """Millions of readings have few different times and values, so small codes take a quarter of the memory."""

    codes: NDArray[np.unsignedinteger]
    levels: NDArray[Any]
    """Ascending, so that the codes sort as the values do."""

    @classmethod
    def of(cls, column: "pd.Series[Any]") -> "_Coded":
        codes, levels = pd.factorize(column.to_numpy(), sort=True, use_na_sentinel=False)
        return cls(codes.astype(np.min_scalar_type(len(levels))), levels)

    def reordered(self, order: Ints) -> "_Coded":
        return _Coded(self.codes[order], self.levels)

    def take(self, at: Ints) -> NDArray[Any]:
        return self.levels.take(self.codes[at])


class Readings:
    """The table `course_readings`. A stay is known by its position in the whole cohort, which is its index."""

    def __init__(self, variables: Iterable[tuple[str, pd.DataFrame]], n_stays: int, window_from: float) -> None:
        """Each variable comes with a frame of `position`, `hours` and `value`, in any order."""
        self._variables = {}
        for name, rows in variables:
            position = rows["position"].to_numpy()
            hours, values = _Coded.of(rows["hours"].astype(float).fillna(window_from)), _Coded.of(rows["value"])
            order = np.lexsort((values.codes, hours.codes, position))
            starts = np.searchsorted(position[order], np.arange(n_stays + 1))
            self._variables[name] = starts, hours.reordered(order), values.reordered(order)

    def of(self, variable: str, positions: ArrayLike, before: float = np.inf) -> Series:
        if variable not in self._variables:
            return Series(np.empty(0, dtype=np.int64), np.empty(0), np.empty(0))
        starts, hours, values = self._variables[variable]
        stays = np.asarray(positions, dtype=np.int64)
        sizes = starts[stays + 1] - starts[stays]
        row = np.repeat(np.arange(len(stays)), sizes)
        at = np.arange(len(row)) + (starts[stays] - np.cumsum(sizes) + sizes)[row]
        is_early = hours.take(at) < before
        return Series(row[is_early], hours.take(at[is_early]), values.take(at[is_early]))
