"""Synthetic stays, by which a run can tell that a frozen scorer's code still gives the scores that it gave.

They hold no patient's value: each cell is drawn by itself from rounded quantiles, plausible ranges and common levels.
A model file keeps those lists and the scores, so the way in which the stays are drawn from them must never change.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Literal, get_args

import numpy as np
import pandas as pd
from pydantic import Field

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.imputation.donors import without_rare_values
from sepsimart.python_assets.imputation.draws import uniform
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.quantiles import rounded_quantiles
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.frozen import Bounds, Strict

Role = Literal["markers", "covariates", "comparators"]
Group = Literal["usual", "unusual", "with_gaps"]
"""Scored apart, since a scorer may refuse extreme or missing values."""
Score = Callable[[Cohort], Floats]

STAYS_PER_GROUP = 500
TOLERANCE = 1e-6
"""Relative. It allows for single precision on another processor."""


class Column(Strict):
    role: Role
    name: str
    usual: list[float] | list[str]
    unusual: list[float] | list[str]


class Probes(Strict):
    columns: list[Column]
    scores: dict[Group, list[float | None]] = Field(min_length=1)

    def n_changed(self, score: Score, panel: tuple[Marker, ...]) -> int:
        """How many of the stays get another score now."""
        then = np.array(list(self.scores.values()), dtype=float)
        now = [score(_stays(self.columns, group, panel)) for group in self.scores]
        margin = TOLERANCE * np.nanmedian(np.abs(then))
        return int((~np.isclose(now, then, rtol=TOLERANCE, atol=margin, equal_nan=True)).sum())


def record_probes(score: Score, training: Cohort) -> Probes | None:
    """None for a scorer that can score no synthetic stay."""
    columns, scores = list(_columns(training)), {}
    for group in get_args(Group):
        with suppress(Exception):
            if not np.isnan(risk := score(_stays(columns, group, training.panel))).all():
                scores[group] = np.where(np.isnan(risk), np.array(None), risk).tolist()
    return Probes(columns=columns, scores=scores) if scores else None


def _columns(training: Cohort) -> Iterator[Column]:
    ranges = {("markers", marker.name): marker.plausible for marker in training.panel if marker.is_level}
    for role in get_args(Role):
        for name, values in getattr(training, role).items():
            if pd.api.types.is_numeric_dtype(values):
                usual, unusual = _numbers(values.to_numpy(dtype=float), training.patients, ranges.get((role, name)))
                yield Column(role=role, name=str(name), usual=usual, unusual=unusual)
            else:
                levels = without_rare_values(values.to_frame(), training.patients)[name].dropna().unique()
                yield Column(role=role, name=str(name), usual=sorted(map(str, levels)), unusual=["an unknown level"])


def _numbers(values: Floats, patients: Ints, plausible: Bounds | None) -> tuple[list[float], list[float]]:
    """The rounded quantiles; and the values between and beyond them, with the round ones at which rules tend to cut."""
    usual = rounded_quantiles(values, patients).values
    low, high = usual[[0, -1]] if len(usual) else plausible or (0, 1)
    least, most = np.nan_to_num(plausible or (2 * low - high, 2 * high - low), neginf=low, posinf=high)
    steps = np.geomspace(0.003, 1, 12)
    spread = np.concatenate([low + (least - low) * steps, np.linspace(low, high, 40), high + (most - high) * steps])
    unusual = np.clip([float(f"{value:.{digits}g}") for value in spread for digits in (1, 2, 3)], least, most)
    is_whole = len(usual) and (usual == usual.round()).all()
    return usual.tolist(), np.unique(unusual.round() if is_whole else unusual).tolist()


def _stays(columns: list[Column], group: Group, panel: tuple[Marker, ...]) -> Cohort:
    index = pd.RangeIndex(STAYS_PER_GROUP)
    keys = index.to_numpy(dtype=np.uint64) << np.uint64(32)
    # From stays with hardly any unusual or missing cell to stays with little else.
    share_changed = uniform(keys, 0) ** 2

    def drawn(choices: list[float] | list[str], draw: int) -> "pd.Series[float]":
        return pd.Series(choices or [np.nan]).take((uniform(keys, draw) * len(choices)).astype(int)).set_axis(index)

    cells: dict[Role, dict[str, pd.Series]] = {role: {} for role in get_args(Role)}
    for number, column in enumerate(columns, 1):
        unusual = drawn(column.unusual, 3 * number)
        usual = drawn(column.usual, 3 * number + 1).astype(unusual.dtype)
        is_changed = (uniform(keys, 3 * number + 2) < share_changed) & (group != "usual")
        cells[column.role][column.name] = usual.mask(is_changed, unusual if group == "unusual" else np.nan)
    markers, covariates, comparators = (pd.DataFrame(each, index) for each in cells.values())
    stays = pd.DataFrame({"stay_id": "synthetic-" + index.astype(str), "patient": index})
    return Cohort(panel, stays, markers, covariates, comparators, sets=stays[[]])
