"""Evaluates a score that is given hour after hour: its accuracy at one hour, and the alerts that a threshold gives."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.calibration import CALIBRATION, calibration_metrics
from sepsimart.python_assets.stats.estimate import Z_95, Estimate, with_interval
from sepsimart.python_assets.stats.overall import overall_metrics
from sepsimart.python_assets.stats.proportions import proportion
from sepsimart.python_assets.stats.sample import Row, Sample, shortfall

QUIET_HOURS = 6
"""Another alert sounds only once the risk has been at or under the threshold for longer than this."""


def spaced_hours(hours: "pd.Series[int]", most: int = 8) -> Ints:
    """A few of the distinct hours, evenly spaced from the last one back."""
    distinct = np.unique(hours)
    return distinct[:: -int(np.ceil(len(distinct) / most))]


def hour_metrics(sample: Sample, min_events: int) -> Iterator[Row]:
    """A row per metric. Intervals are analytic, since a bootstrap at every hour would be slow."""
    names = ["auroc", "auprc", *(("brier", *CALIBRATION) if sample.has_probabilities else ())]
    if note := shortfall(len(sample), int(sample.outcome.sum()), min_events):
        estimates = dict.fromkeys(names, Estimate(note=note))
    else:
        estimates = overall_metrics([sample], None) | (calibration_metrics(sample) if sample.has_probabilities else {})
    return ({"metric": name, **estimates[name]._asdict(), **sample.counts} for name in names)


def alerts_by_threshold(
    sample: Sample, hour: Ints, hours_left: Floats, step: int, thresholds: Iterable[float]
) -> Iterator[Row]:
    """A row per threshold. The sample has an entry per stay and hour, sorted by both, at most `step` hours apart.

    `hours_left` is the time to the stay's event or other end, or NaN. An event is warned of if the probability is above
    the threshold at an hour whose outcome is that event.
    """
    _, starts, stay = np.unique(sample.position, return_index=True, return_inverse=True)
    patients, weights = sample.patients[starts], np.maximum.reduceat(sample.weight, starts)
    until_next = np.where(np.diff(stay, append=-1) == 0, np.diff(hour, append=0), step)
    has_event, days = np.logical_or.reduceat(sample.is_event, starts), np.fmin(hours_left, until_next) / 24
    weighted_days = np.bincount(sample.patients, sample.weight * days).astype(float)
    for threshold in thresholds:
        above = np.flatnonzero(sample.probability > threshold)
        is_first = np.diff(stay[above], prepend=-1) > 0
        alerts = above[is_first | (np.diff(hour[above], prepend=0) > QUIET_HOURS + step)]
        timely = above[sample.is_event[above]]
        warned, first_warning = np.unique(stay[timely], return_index=True)
        is_warned, lead = np.isin(np.flatnonzero(has_event), warned), hours_left[timely[first_warning]]
        share = proportion(is_warned, patients[has_event], weights[has_event]) if has_event.any() else Estimate()
        weighted_alerts = np.bincount(sample.patients[alerts], sample.weight[alerts], len(weighted_days)).astype(float)
        yield {
            "threshold": threshold,
            "n_stays": len(starts),
            "n_events": int(has_event.sum()),
            "n_alerted": int(is_first.sum()),
            "n_warned": len(warned),
            "n_alerts": len(alerts),
            "patient_days": float(days.sum()),
            **_with_ends("alerts_per_100_days", 100 * _rate(weighted_alerts, weighted_days)),
            **_with_ends("share_warned", share[:3]),
            **dict(
                zip(("lead_hours_q1", "lead_hours", "lead_hours_q3"), quartiles(lead, weights[warned]), strict=True)
            ),
        }


def quartiles(values: Floats, weights: Floats) -> Floats:
    """The three weighted quartiles of the values that are not NaN. Each is one of the values."""
    known = pd.notna(values)
    if not known.any():
        return np.full(3, np.nan)
    return np.asarray(np.quantile(values[known], [0.25, 0.5, 0.75], weights=weights[known], method="inverted_cdf"))


def _rate(counts: Floats, days: Floats) -> Floats:
    """The rate and its interval, by the delta method on the log scale. The arrays have an entry per patient."""
    if not counts.any():
        return np.array([0, np.nan, np.nan])
    rate = counts.sum() / days.sum()
    stretch = np.exp(Z_95 * np.linalg.norm(counts / counts.sum() - days / days.sum()))
    return np.array(with_interval(rate, rate / stretch, rate * stretch, "delta")[:3])


def _with_ends(name: str, values: Iterable[float]) -> Row:
    return dict(zip((name, f"{name}_ci_low", f"{name}_ci_high"), values, strict=True))
