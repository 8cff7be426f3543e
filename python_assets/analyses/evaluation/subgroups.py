"""Cuts a covariate into the subgroups that performance is reported by."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Ints
from sepsimart.python_assets.stats.sample import Sample

MAX_NUMERIC_LEVELS = 5


@dataclass(frozen=True)
class Subgroups:
    covariate: str
    levels: list[str | None]
    """None, last, holds the stays that lack the covariate."""
    level_of_stay: Ints

    @classmethod
    def of(cls, covariate: str, values: "pd.Series[float] | pd.Series[str]") -> Self:
        """A category's levels; a number's values where it has few, and else its thirds."""
        level, distinct = pd.factorize(values, sort=True)
        if values.dtype == object:
            names = list(distinct)
        elif len(distinct) <= MAX_NUMERIC_LEVELS:
            names = [f"{value:.10g}" for value in distinct]
        else:
            numbers = values.to_numpy(dtype=float)
            thirds = np.nanquantile(numbers, [1 / 3, 2 / 3], method="inverted_cdf")
            cuts = np.unique(np.minimum(thirds, distinct[-2]))
            level = np.where(level < 0, level, np.searchsorted(cuts, numbers))
            ends = [f"{cut:.10g}" for cut in cuts]
            names = [f"up to {ends[0]}", *(f"above {a}, up to {b}" for a, b in pairwise(ends)), f"above {ends[-1]}"]
        levels = [*names, None] if (level < 0).any() else [*names]
        return cls(covariate, levels, np.where(level < 0, len(names), level).astype(np.int64))

    def split(self, sample: Sample) -> Iterator[Sample]:
        """A sample for each level, in their order; it may be empty."""
        level = self.level_of_stay[sample.position]
        ends = np.cumsum(np.bincount(level, minlength=len(self.levels)))
        return (sample.take(rows) for rows in np.split(np.argsort(level, kind="stable"), ends)[:-1])
