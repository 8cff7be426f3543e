"""Summarises the readings before an hour. The model `course_summaries` does the same in SQL."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sepsimart.python_assets.arrays import Ints
from sepsimart.python_assets.inputs.readings import Readings, Series

Summary = Literal[
    "last",
    "first",
    "lowest",
    "highest",
    "recent",
    "total",
    "recent_total",
    "first_hour",
    "readings_per_hour",
    "is_measured",
    "hour",
]
Summaries = dict[str, dict[str, NDArray[Any]]]
"""By variable and summary, a value for each stay and hour that was asked for."""

BASELINE = "baseline"
"""The term that belongs to no variable. Its only summary is the hour."""
FADING_HOURS = 12
"""A reading that is this much older counts 1/e as much in the recent mean."""


def summarise(readings: Readings, variables: Iterable[str], positions: Ints, hours: Ints, start: int) -> Summaries:
    """For each position, at the hour beside it. `start` is the hour at which the window opens."""
    stays, row = np.unique(positions, return_inverse=True)
    summaries = {name: _summaries(readings.of(name, stays, hours.max()), row, hours, start) for name in variables}
    return summaries | {BASELINE: {"hour": hours}}


def _summaries(series: Series, row: Ints, hours: Ints, start: int) -> dict[str, NDArray[Any]]:
    first, end = series.before(row, hours)
    n_readings, elapsed = end - first, hours - start
    first, last = np.where(n_readings, first, -1), np.where(n_readings, end - 1, -1)

    def pick(values: "NDArray[Any] | pd.Series[float]", at: Ints = last) -> NDArray[Any]:
        return np.asarray(np.append(values, np.nan)[at])

    counts = {"readings_per_hour": n_readings / elapsed, "is_measured": n_readings.clip(0, 1)}
    if series.value.dtype == object:
        return counts | {"last": pick(series.value)}
    weight = np.exp((series.hours - start) / FADING_HOURS)
    parts = pd.DataFrame(
        {"row": series.row, "value": series.value, "weight": weight, "weighted": weight * series.value}
    )
    by_stay = parts.groupby("row", sort=False)
    sums = by_stay.cumsum()
    weighted = pick(sums["weighted"])
    return counts | {
        "last": pick(series.value),
        "first": pick(series.value, first),
        "lowest": pick(by_stay["value"].cummin()),
        "highest": pick(by_stay["value"].cummax()),
        "recent": weighted / pick(sums["weight"]),
        "first_hour": pick(series.hours, first),
        # Totals are per hour, so that a curve that was fitted at one hour holds at the next.
        "total": pick(sums["value"]) / elapsed,
        "recent_total": weighted / (FADING_HOURS * np.expm1(elapsed / FADING_HOURS)),
    }


def take(summaries: Summaries, rows: Ints) -> Summaries:
    return {name: {summary: values[rows] for summary, values in own.items()} for name, own in summaries.items()}
