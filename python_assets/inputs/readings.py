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


class Readings:
    """The table `course_readings`. A stay is known by its position in the whole cohort, which is its index."""

    def __init__(self, variables: Iterable[tuple[str, pd.DataFrame]], n_stays: int, window_from: float) -> None:
        """Each variable comes with a frame of `position`, `hours` and `value`, in any order."""
        self._variables = {}
        for name, rows in variables:
            position, value = rows["position"].to_numpy(), rows["value"].to_numpy()
            hours = rows["hours"].astype(float).fillna(window_from).to_numpy()
            order = np.lexsort((value, hours, position))
            self._variables[name] = np.searchsorted(position[order], np.arange(n_stays + 1)), hours[order], value[order]

    def of(self, variable: str, positions: ArrayLike, before: float = np.inf) -> Series:
        if variable not in self._variables:
            return Series(np.empty(0, dtype=np.int64), np.empty(0), np.empty(0))
        starts, hours, values = self._variables[variable]
        stays = np.asarray(positions, dtype=np.int64)
        sizes = starts[stays + 1] - starts[stays]
        row = np.repeat(np.arange(len(stays)), sizes)
        at = np.arange(len(row)) + (starts[stays] - np.cumsum(sizes) + sizes)[row]
        is_early = hours[at] < before
        return Series(row[is_early], hours[at[is_early]], values[at[is_early]])
