"""A cohort in memory, as the statistics see it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.inputs.readings import Readings
from sepsimart.python_assets.study.catalogue import Marker


@dataclass(frozen=True)
class Cohort:
    """Frames with one row per stay, in the same order, which never depends on the order of the input rows."""

    panel: tuple[Marker, ...]
    stays: pd.DataFrame
    """stay_id, patient (a whole number), outcome (1, 0 or NaN), and the other columns of the table `stays`."""
    markers: pd.DataFrame
    """A column per marker of the panel, in its order and canonical unit, NaN where missing."""
    covariates: pd.DataFrame
    """Floats, or text (object dtype) for a category; NaN where missing."""
    comparators: pd.DataFrame
    sets: pd.DataFrame
    """A boolean column per analysis set."""
    readings: Readings | None = None
    """Every reading of the whole cohort, where the study runs `course`. `stays` then has its follow-up by hour too."""

    def __len__(self) -> int:
        return len(self.stays)

    @property
    def predictors(self) -> pd.DataFrame:
        """The markers, and then the covariates."""
        return pd.concat([self.markers, self.covariates], axis=1)

    @property
    def folds(self) -> Ints:
        """Each stay's fold in the first repetition, or 0 for one that is never fitted on. `with_folds` adds them."""
        return self.stays["fold"].to_numpy(dtype=np.int64)

    @property
    def outcome(self) -> Floats:
        return self.stays["outcome"].to_numpy(dtype=float)

    @property
    def weights(self) -> Floats:
        """The inverse chance of being followed until the outcome was known: 1 without censoring, NaN if unknown."""
        return self.stays["weight"].to_numpy(dtype=float)

    @property
    def patients(self) -> Ints:
        return self.stays["patient"].to_numpy(dtype=np.int64)

    def members(self, analysis_set: str) -> Flags:
        return self.sets[analysis_set].to_numpy(dtype=bool)

    def take(self, rows: Flags | Ints) -> Self:
        """The stays at these positions. They keep their index, which is their position in the whole cohort."""
        return replace(
            self,
            stays=self.stays.iloc[rows],
            markers=self.markers.iloc[rows],
            covariates=self.covariates.iloc[rows],
            comparators=self.comparators.iloc[rows],
            sets=self.sets.iloc[rows],
        )

    def renumbered(self) -> Self:
        """The stays as a cohort of their own, with positions from 0 and without the readings."""
        frames = {name: frame for name, frame in vars(self).items() if isinstance(frame, pd.DataFrame)}
        return type(self)(
            self.panel, readings=None, **{name: frame.reset_index(drop=True) for name, frame in frames.items()}
        )

    def with_markers(self, markers: pd.DataFrame) -> Self:
        """The same stays with other values, or with part of the panel."""
        panel = tuple(marker for marker in self.panel if marker.name in markers.columns)
        return replace(self, panel=panel, markers=markers[[marker.name for marker in panel]])
