"""Proposes how a frozen scorer's probabilities could be moved to fit a new cohort. Nothing is scored with it."""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit, logit

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.stats.calibration import EDGE, calibration_metrics
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.stats.estimate import Estimate
from sepsimart.python_assets.stats.sample import Row, Sample, shortfall

TOLERATED_FACTOR = 1.5
"""The probabilities hold only where the intervals rule out that the odds, or the slope, are off by more than this."""
RANKING_FAILS = "the score is not shown to rank these stays, which no recalibration can mend"
CANNOT_TELL = "these stays are too few to tell whether the probabilities hold"


def propose(sample: Sample, frozen: Decision, min_events: int) -> Iterator[Row]:
    """A row of `recalibration` per method, for at least one stay."""
    note = shortfall(len(sample), int(sample.outcome.sum()), min_events)
    note = note if sample.has_probabilities else "the model gives it no probabilities"
    names = ("calibration_in_the_large", "calibration_intercept", "calibration_slope")
    metrics = dict.fromkeys(names, Estimate(note=note)) if note else calibration_metrics(sample)
    shift, intercept, slope = (metrics[name] for name in names)
    recommended, note = _recommendation(shift, slope)
    # A probability that is evaluated as given has no map, so its proposal applies to its own log-odds.
    base = Decision(0, 1, np.nan) if np.isnan(frozen.slope) else frozen
    log_odds = logit(np.clip(sample.probability, EDGE, 1 - EDGE))
    for method, moved, stretch in (("intercept", shift, 1.0), ("intercept_and_slope", intercept, slope.estimate)):
        yield sample.counts | {
            "method": method,
            "intercept": moved.estimate + stretch * base.intercept,
            "slope": np.nan if np.isnan(moved.estimate) else stretch * base.slope,
            "is_recommended": None if note else method == recommended,
            "event_rate": sample.mean(sample.outcome),
            "mean_probability": sample.mean(sample.probability),
            "brier_before": _brier(sample.probability, sample),
            "brier_after": _brier(expit(moved.estimate + stretch * log_odds), sample),
            "note": note,
        }


def _recommendation(shift: Estimate, slope: Estimate) -> tuple[str | None, str | None]:
    """The recommended method and a note. Both are None where the probabilities need no recalibration."""
    if np.isnan(slope.estimate):
        return None, slope.note
    if not slope.ci_low > 0:
        return None, RANKING_FAILS
    if slope.ci_low > 1 or slope.ci_high < 1:
        return "intercept_and_slope", None
    if shift.ci_low > 0 or shift.ci_high < 0:
        return "intercept", None
    furthest = np.abs([shift.ci_low, shift.ci_high, np.log(slope.ci_low), np.log(slope.ci_high)]).max()
    return None, None if furthest <= np.log(TOLERATED_FACTOR) else CANNOT_TELL


def _brier(probability: Floats, sample: Sample) -> float:
    return sample.mean((probability - sample.outcome) ** 2)
