"""Proposes how a frozen scorer's probabilities could be moved to fit a new cohort. Nothing is scored with it."""

from collections.abc import Iterator

import numpy as np

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.evaluation.calibration import calibration_metrics
from sepsimart.python_assets.evaluation.estimate import Estimate
from sepsimart.python_assets.evaluation.sample import Row, Sample, shortfall
from sepsimart.python_assets.scoring.decision import Decision


def propose(sample: Sample, frozen: Decision, min_events: int) -> Iterator[Row]:
    """A row of `recalibration` per method, for at least one stay."""
    note = shortfall(len(sample), int(sample.outcome.sum()), min_events)
    note = note if sample.has_probabilities else "the model gives it no probabilities"
    names = ("calibration_in_the_large", "calibration_intercept", "calibration_slope")
    metrics = dict.fromkeys(names, Estimate(note=note)) if note else calibration_metrics(sample)
    shift, intercept, slope = (metrics[name] for name in names)
    # A slope of 0 or less would undo or reverse the ranking, which is no recalibration.
    needs_slope = slope.estimate > 0 and _excludes(slope, 1)
    methods = {
        "intercept": (shift, 1.0, _excludes(shift, 0) and not needs_slope),
        "intercept_and_slope": (intercept, slope.estimate, needs_slope),
    }
    for method, (moved, stretch, is_recommended) in methods.items():
        proposed = Decision(moved.estimate + stretch * frozen.intercept, stretch * frozen.slope, np.nan)
        is_estimated = not np.isnan(proposed.intercept)
        yield sample.counts | {
            "method": method,
            "intercept": proposed.intercept,
            "slope": proposed.slope if is_estimated else np.nan,
            "is_recommended": is_recommended if is_estimated else None,
            "event_rate": sample.outcome.mean(),
            "mean_probability": sample.probability.mean(),
            "brier_before": _brier(sample.probability, sample),
            "brier_after": _brier(proposed.probability(sample.risk), sample),
            "note": None if is_estimated else moved.note,
        }


def _excludes(estimate: Estimate, value: float) -> bool:
    return bool(estimate.ci_low > value or estimate.ci_high < value)


def _brier(probability: Floats, sample: Sample) -> float:
    return float(np.mean((probability - sample.outcome) ** 2))
