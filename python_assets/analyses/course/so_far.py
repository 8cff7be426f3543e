"""Each marker's value from the readings before an hour. The model `int_summaries` does this for the whole window."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.readings import Series
from sepsimart.python_assets.scorers.index.energy import severity
from sepsimart.python_assets.study.catalogue import Marker


def markers_so_far(cohort: Cohort, hours: Sequence[int]) -> Iterator[pd.DataFrame]:
    """For each of these ascending hours, what `cohort.markers` would be if the window ended there."""
    assert cohort.readings is not None
    updates = [_updates(marker, cohort.readings.of(marker.name, cohort.stays.index), hours) for marker in cohort.panel]
    values = np.full(cohort.markers.shape, np.nan, order="F")
    for by_marker in zip(*updates, strict=True):
        for column, (stays, latest) in zip(values.T, by_marker, strict=True):
            column[stays] = latest
        yield pd.DataFrame(values, cohort.markers.index, cohort.markers.columns, copy=True)


def at_their_pace(markers: pd.DataFrame, summed: Sequence[str], hour: int, window: tuple[int, int]) -> pd.DataFrame:
    """With each summed marker as it would be at the window's end, if it went on at its rate so far.

    The index learned its scales on whole windows, beside which anyone's first hours of urine look like kidney failure.
    """
    start, end = window
    return markers.assign(**{name: markers[name] * ((end - start) / (hour - start)) for name in summed})


def _updates(marker: Marker, series: Series, hours: Sequence[int]) -> list[tuple[Ints, Floats]]:
    """For each hour, the stays that have new readings, and their values after those."""
    readings = pd.DataFrame({"stay": series.row, "time": series.hours, "value": series.value})
    readings = readings.assign(
        value=_after_each(readings, marker), place=np.searchsorted(hours, readings["time"], side="right")
    )
    latest = readings.drop_duplicates(["stay", "place"], keep="last")
    stays, after, place = (latest[name].to_numpy() for name in ("stay", "value", "place"))
    return [(stays[rows], after[rows]) for rows in (place == number for number in range(len(hours)))]


def _after_each(readings: pd.DataFrame, marker: Marker) -> "pd.Series[float]":
    """The marker's value after each reading. Of readings at one time, the lowest counts as the first and the last."""
    stay, value = readings["stay"], readings["value"]
    by_stay = value.groupby(stay)
    if marker.take == "first":
        return by_stay.transform("first")
    if marker.take == "median":
        return by_stay.expanding().median().droplevel(0)
    if marker.take in ("sum", "mean"):
        return (by_stay.cumsum() / (by_stay.cumcount() + 1 if marker.take == "mean" else 1)).round(12)
    if marker.take in ("last", "change"):
        last = value.mask(readings.duplicated(["stay", "time"])).ffill()
        is_later = readings["time"] > readings.groupby("stay")["time"].transform("first")
        return last if marker.take == "last" else (last - by_stay.transform("first")).round(12).where(is_later)
    badness = pd.Series(severity(value.to_numpy(), marker), value.index)
    worst_before = badness.groupby(stay).cummax().groupby(stay).shift()
    return value.mask(badness <= worst_before).ffill()
