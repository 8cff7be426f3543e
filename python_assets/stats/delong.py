"""The AUROC, with DeLong's variance and paired test. Where patients repeat, the variance is Obuchowski's clustered one.

Every function leaves out the stays with a NaN score or outcome. A score is never flipped. With `weights`, a pair of
stays counts by the product of theirs.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from sepsimart.python_assets.arrays import Flags, Floats, Ints, or_ones
from sepsimart.python_assets.stats.estimate import Z_95, Estimate, with_interval
from sepsimart.python_assets.stats.repeats import has_repeats

ONE_OUTCOME = "needs both events and non-events"
TOO_FEW_PATIENTS = "a variance needs two patients with an event and two without"


class Difference(NamedTuple):
    """The first scorer's AUROC against the second's, on the stays that both scored."""

    n_stays: int
    n_events: int
    auroc_a: float = np.nan
    auroc_b: float = np.nan
    auroc_difference: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    z: float = np.nan
    p_value: float = np.nan
    note: str | None = None


def auroc(risk: Floats, outcome: Floats, weights: Floats | None = None) -> float:
    """The AUROC, in which a tie counts a half. NaN without both events and non-events."""
    return delong_variance(risk, outcome, weights=weights)[0]


def delong_variance(
    risk: Floats, outcome: Floats, patients: Ints | None = None, weights: Floats | None = None
) -> tuple[float, float]:
    """The AUROC and its variance. `patients` are whole numbers from 0; by default each stay is its own."""
    rows = ~(np.isnan(risk) | np.isnan(outcome))
    is_event = outcome[rows] == 1
    if is_event.all() or not is_event.any():
        return np.nan, np.nan
    weights = or_ones(weights, risk)[rows]
    placements = _placements(risk[rows], is_event, weights)
    variance = _variance(placements, is_event, None if patients is None else patients[rows], weights)
    return _area(placements, is_event, weights), variance


def delong_interval(
    risk: Floats, outcome: Floats, patients: Ints | None = None, weights: Floats | None = None
) -> Estimate:
    area, variance = delong_variance(risk, outcome, patients, weights)
    if np.isnan(variance):
        return Estimate(area, note=ONE_OUTCOME if np.isnan(area) else TOO_FEW_PATIENTS)
    margin = Z_95 * np.sqrt(variance)
    method = "delong_clustered" if patients is not None and has_repeats(patients) else "delong"
    return with_interval(area, max(area - margin, 0), min(area + margin, 1), method)


def delong_test(
    risk_a: Floats, risk_b: Floats, outcome: Floats, patients: Ints | None = None, weights: Floats | None = None
) -> Difference:
    """DeLong's two-sided paired test. Scores that rank the stays alike have p = 1."""
    rows = ~(np.isnan(risk_a) | np.isnan(risk_b) | np.isnan(outcome))
    is_event = outcome[rows] == 1
    result = Difference(len(is_event), int(is_event.sum()))
    if is_event.all() or not is_event.any():
        return result._replace(note=ONE_OUTCOME)
    weights = or_ones(weights, outcome)[rows]
    first, second = _placements(risk_a[rows], is_event, weights), _placements(risk_b[rows], is_event, weights)
    area_a, area_b = _area(first, is_event, weights), _area(second, is_event, weights)
    difference = area_a - area_b
    result = result._replace(auroc_a=area_a, auroc_b=area_b, auroc_difference=difference)
    if np.array_equal(first, second):
        return result._replace(ci_low=0.0, ci_high=0.0, z=0.0, p_value=1.0)
    error = float(np.sqrt(_variance(first - second, is_event, None if patients is None else patients[rows], weights)))
    if not error > 1e-12:
        return result._replace(note=TOO_FEW_PATIENTS if np.isnan(error) else "the difference has no variance")
    return result._replace(
        ci_low=max(difference - Z_95 * error, -1.0),
        ci_high=min(difference + Z_95 * error, 1.0),
        z=difference / error,
        p_value=float(2 * ndtr(-abs(difference) / error)),
    )


def _area(placements: Floats, is_event: Flags, weights: Floats) -> float:
    return float(np.average(placements[is_event], weights=weights[is_event]))


def _placements(risk: Floats, is_event: Flags, weights: Floats) -> Floats:
    """For each stay, the share of the stays with the other outcome against which it is ranked rightly."""
    _, level = np.unique(risk, return_inverse=True)
    events, non_events = np.bincount(level, weights * is_event), np.bincount(level, weights * ~is_event)
    non_events_below = (np.cumsum(non_events) - non_events / 2) / non_events.sum()
    events_above = (events.sum() - np.cumsum(events) + events / 2) / events.sum()
    return np.asarray(np.where(is_event, non_events_below[level], events_above[level]))


def _variance(placements: Floats, is_event: Flags, patients: Ints | None, weights: Floats) -> float:
    patients = np.arange(len(is_event)) if patients is None else patients
    deviations = weights * (placements - _area(placements, is_event, weights))
    sums, variance = [], 0.0
    for side in (is_event, ~is_event):
        n_patients = np.count_nonzero(np.bincount(patients[side]))
        if n_patients < 2:
            return np.nan
        sums.append(np.bincount(patients, deviations * side) / weights[side].sum())
        variance += n_patients / (n_patients - 1) * np.sum(sums[-1] ** 2)
    n_patients = np.count_nonzero(np.bincount(patients))
    return max(float(variance + 2 * n_patients / (n_patients - 1) * np.sum(sums[0] * sums[1])), 0.0)
