"""Puts every marker on one scale, from 0 (failed) to 1 (intact). The model `int_energies` does the same in SQL."""

from collections.abc import Sequence

import numpy as np

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.settings import Scaling


def distance_or_value(values: Floats, marker: Marker) -> Floats:
    """The distance outside the normal range for a two-sided marker, and else the value."""
    if marker.normal is None:
        return values
    low, high = marker.normal
    # Rounded, so that readings equally far below and above the range tie.
    return np.asarray(np.round(np.maximum(np.maximum(low - values, values - high), 0), 9))


def severity(values: Floats, marker: Marker) -> Floats:
    """The marker as a risk score in its declared direction."""
    return -values if marker.direction == "low_is_bad" else distance_or_value(values, marker)


def takes_log(values: Floats, marker: Marker) -> bool:
    """False where the marker's range, or without one its training values, go below zero."""
    if marker.normal is not None:
        return True
    if marker.take == "change":
        return False
    return marker.plausible[0] >= 0 if marker.plausible else not (values < 0).any()


def transform(values: Floats, panel: Sequence[Marker], is_logged: Sequence[bool]) -> Floats:
    """The values on the scale that is then mapped to [0, 1]."""
    transformed = np.empty(values.shape, order="F")
    for position, marker in enumerate(panel):
        x = distance_or_value(values[:, position], marker)
        transformed[:, position] = np.log10(np.maximum(x, 0) + 1) if is_logged[position] else x
    return transformed


def scale_bounds(transformed: Floats, scaling: Scaling) -> tuple[float, float]:
    """One marker's bounds, or NaN where it is constant or never observed."""
    observed = transformed[~np.isnan(transformed)]
    if not len(observed):
        return np.nan, np.nan
    low, high = np.percentile(observed, [5, 95]) if scaling == "percentile" else (observed.min(), observed.max())
    if low == high:
        # A rarely abnormal marker has equal percentiles without being constant.
        low, high = observed.min(), observed.max()
    return (float(low), float(high)) if low < high else (np.nan, np.nan)


def to_energy(transformed: Floats, panel: Sequence[Marker], low: Floats, high: Floats) -> Floats:
    scaled = np.clip((transformed - low) / (high - low), 0, 1)
    return np.where([marker.direction == "low_is_bad" for marker in panel], scaled, 1 - scaled)
