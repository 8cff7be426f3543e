"""A baseline's inputs as a complete matrix, by rules learned from training stays alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.energy import takes_log, transform
from sepsimart.python_assets.study.catalogue import Marker

MAX_LEVELS = 30


@dataclass(frozen=True)
class Inputs:
    """Columns come in this order: markers, numeric covariates, and an indicator for each level of each category."""

    markers: tuple[Marker, ...]
    is_logged: list[bool] | None
    """For the index's transform; None leaves the markers as they are."""
    numbers: list[str]
    levels: dict[str, list[str]]
    """By category, its most common training levels. Any other level, or none, sets no indicator."""
    medians: Floats

    @classmethod
    def learn(cls, training: Cohort, variables: Sequence[str], *, transformed: bool) -> Self:
        markers = tuple(marker for marker in training.panel if marker.name in variables)
        covariates = {name: training.covariates[name] for name in sorted(variables) if name in training.covariates}
        levels = {
            name: list(column.value_counts().sort_index().nlargest(MAX_LEVELS).index)
            for name, column in covariates.items()
            if column.dtype == object
        }
        numbers = [name for name in covariates if name not in levels]
        is_logged = [takes_log(training.markers[marker.name].to_numpy(), marker) for marker in markers]
        rules = (markers, is_logged if transformed else None, numbers, levels)
        # A variable that training never saw becomes a constant, which every model ignores.
        medians = [
            np.median(column[observed]) if (observed := ~np.isnan(column)).any() else 0
            for column in cls(*rules, np.empty(0))._with_gaps(training).T
        ]
        return cls(*rules, np.array(medians))

    def matrix(self, cohort: Cohort) -> Floats:
        values = self._with_gaps(cohort)
        return np.where(np.isnan(values), self.medians, values)

    def _with_gaps(self, cohort: Cohort) -> Floats:
        markers = _columns(cohort.markers, [marker.name for marker in self.markers])
        if self.is_logged is not None:
            markers = transform(markers, self.markers, self.is_logged)
        indicators = [cohort.covariates[name] == level for name, levels in self.levels.items() for level in levels]
        return np.column_stack([markers, _columns(cohort.covariates, self.numbers), *indicators])


def _columns(frame: pd.DataFrame, names: Sequence[str]) -> Floats:
    return np.array([frame[name].to_numpy() for name in names], dtype=float).reshape(len(names), len(frame)).T
