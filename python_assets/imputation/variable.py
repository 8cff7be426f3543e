"""How a column enters the imputation models."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats

MAX_INDICATORS = 30


@dataclass(frozen=True)
class Variable:
    """A number, or a category whose values are coded as positions in `levels`."""

    name: str
    centre: float = 0.0
    spread: float = 1.0
    levels: tuple[str, ...] = ()
    """The commonest first. Empty for a number."""

    @classmethod
    def learn(cls, column: "pd.Series[float] | pd.Series[str]") -> Self:
        name = str(column.name)
        if not pd.api.types.is_numeric_dtype(column):
            counts = column.dropna().astype(str).value_counts().sort_index()
            return cls(name, levels=tuple(counts.sort_values(ascending=False, kind="stable").index))
        # Sorted, so that the sums do not depend on the order of the rows.
        observed = np.sort(column.dropna().to_numpy(dtype=float))
        if observed[0] == observed[-1]:
            return cls(name, float(observed[0]))
        return cls(name, float(observed.mean()), float(observed.std()))

    @property
    def n_terms(self) -> int:
        return min(len(self.levels) - 1, MAX_INDICATORS) if self.levels else 1

    def encode(self, frame: pd.DataFrame) -> Floats:
        """NaN where the value is missing, or is a level that training never saw."""
        column = frame[self.name]
        if not self.levels:
            return column.to_numpy(dtype=float, na_value=np.nan)
        codes = pd.Index(self.levels).get_indexer(pd.Index(column.astype(str)))
        return np.where((codes < 0) | column.isna(), np.nan, codes)

    def terms(self, codes: Floats) -> Floats:
        """Adds a last axis: the standardised number, or indicators of the commonest levels."""
        if self.levels:
            return np.asarray(codes[..., None] == np.arange(self.n_terms), dtype=float)
        return (codes[..., None] - self.centre) / self.spread


def term_slices(variables: Sequence[Variable]) -> list[slice]:
    """Where each variable's terms lie among all the terms."""
    return [slice(*ends) for ends in pairwise(accumulate((variable.n_terms for variable in variables), initial=0))]


def encode(frame: pd.DataFrame, variables: Sequence[Variable]) -> Floats:
    """Shape (variables, stays)."""
    return np.array([variable.encode(frame) for variable in variables]).reshape(len(variables), len(frame))


def fill(frame: pd.DataFrame, variables: Sequence[Variable], codes: Floats) -> pd.DataFrame:
    """A copy of the frame with its missing cells taken from the codes."""
    filled = frame.copy()
    for variable, values in zip(variables, codes, strict=True):
        if variable.levels:
            levels = np.array(variable.levels, dtype=object)[values.astype(int)]
            filled[variable.name] = np.where(frame[variable.name].isna(), levels, frame[variable.name].astype(object))
        else:
            filled[variable.name] = values
    return filled
