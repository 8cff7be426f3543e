"""The outcome by band of a marker, and each cut point's AUROC.

Nothing is fitted, so every stay of the index set counts.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.index.strata import event_rates
from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.energy import severity
from sepsimart.python_assets.stats.delong import auroc, delong_interval, delong_test
from sepsimart.python_assets.study.catalogue import Marker

CutPoints = Mapping[str, Sequence[float]]


def cut_point_bands(cohort: Cohort, cut_points: CutPoints) -> pd.DataFrame:
    """The table `cut_point_bands`."""
    return stack(_bands(marker.name, cut_points[marker.name], stays) for marker, stays in _observed(cohort, cut_points))


def cut_point_aurocs(cohort: Cohort, cut_points: CutPoints) -> pd.DataFrame:
    """The table `cut_point_aurocs`."""
    return pd.DataFrame(
        _cut(marker, cut, stays) for marker, stays in _observed(cohort, cut_points) for cut in cut_points[marker.name]
    )


def _observed(cohort: Cohort, cut_points: CutPoints) -> Iterator[tuple[Marker, Cohort]]:
    for marker in cohort.panel:
        if marker.name in cut_points:
            yield marker, cohort.take(cohort.members("index") & cohort.markers[marker.name].notna().to_numpy())


def band_of(values: Floats, cuts: Sequence[float]) -> Ints:
    """Each value's band, from 0. A value that is only a rounding error above a cut point counts as on it."""
    return np.searchsorted(np.array(cuts) + 1e-12 * np.abs(cuts), values)


def _bands(marker: str, cuts: Sequence[float], stays: Cohort) -> pd.DataFrame:
    band = band_of(stays.markers[marker].to_numpy(), cuts)
    rates = event_rates(band, len(cuts) + 1, stays.outcome, stays.patients, stays.weights)
    between = (f"> {above:.12g} to {up_to:.12g}" for above, up_to in pairwise(cuts))
    return rates.drop(columns="ratio_to_cohort").assign(
        marker=marker,
        band=rates.index + 1,
        label=[f"≤ {cuts[0]:.12g}", *between, f"> {cuts[-1]:.12g}"],
        value_above=[np.nan, *cuts],
        value_up_to=[*cuts, np.nan],
        note=pd.Series("no stay is in this band", rates.index).mask(rates["n_stays"] > 0),
    )


def _cut(marker: Marker, cut: float, stays: Cohort) -> dict[str, object]:
    values, outcome = stays.markers[marker.name].to_numpy(), stays.outcome
    low_is_bad = cut < np.mean(marker.normal) if marker.normal else marker.direction == "low_is_bad"
    is_above = band_of(values, [cut]).astype(float)
    flagged, whole = 1 - is_above if low_is_bad else is_above, severity(values, marker)
    area = delong_interval(flagged, outcome, stays.patients, stays.weights)
    test = delong_test(flagged, whole, outcome, stays.patients, stays.weights)
    return {
        "marker": marker.name,
        "cut_point": cut,
        "bad_side": "at_or_below" if low_is_bad else "above",
        "auroc": area.estimate,
        "ci_low": area.ci_low,
        "ci_high": area.ci_high,
        "marker_auroc": auroc(whole, outcome, stays.weights),
        "p_value": test.p_value,
        "n_stays": len(values),
        "n_events": int(outcome.sum()),
        "note": area.note or test.note,
    }
