"""Turns a risk score into a probability and an alert, by a logistic fit and a threshold from the training stays."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sepsimart.python_assets.arrays import Floats, or_ones
from sepsimart.python_assets.stats.logistic import fit_logistic, separates, with_intercept


@dataclass(frozen=True)
class Decision:
    """probability = logistic(intercept + slope * risk score); an alert is a risk score above the threshold.

    All three are NaN where the training stays lack events or non-events.
    """

    intercept: float
    slope: float
    threshold: float

    def probability(self, risk: Floats) -> Floats:
        return np.asarray(expit(self.intercept + self.slope * risk))

    def alert(self, risk: Floats) -> Floats:
        """1, 0, or NaN where there is no score or no threshold."""
        return np.where(np.isnan(risk + self.threshold), np.nan, risk > self.threshold)


def fit_decision(risk: Floats, outcome: Floats, weights: Floats | None = None, *, is_log_odds: bool) -> Decision:
    scored = ~np.isnan(risk)
    levels, events, non_events = _tally(risk[scored], outcome[scored], or_ones(weights, risk)[scored])
    if not (events.any() and non_events.any()):
        return Decision(np.nan, np.nan, np.nan)
    intercept, slope = (0.0, 1.0) if is_log_odds else _logistic_map(levels, events, non_events)
    return Decision(intercept, slope, _youden_threshold(levels, events, non_events))


def _tally(risk: Floats, outcome: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    levels, level = np.unique(risk, return_inverse=True)
    events, non_events = (np.bincount(level, weights * side).astype(float) for side in (outcome, 1 - outcome))
    return levels, events, non_events


def _youden_threshold(levels: Floats, events: Floats, non_events: Floats) -> float:
    """The threshold with the highest Youden index, midway between two training scores as in R's pROC.

    Among equally good ones it is the lowest. Where none beats chance it is the top score, so that nothing alerts.
    """
    # Not divided by the totals, so that without censoring equally good thresholds are exactly equal.
    youden = np.cumsum(non_events) * events.sum() - np.cumsum(events) * non_events.sum()
    best = int(np.argmax(youden))
    return float(levels[-1] if youden[best] <= 0 or best == len(levels) - 1 else (levels[best] + levels[best + 1]) / 2)


def _logistic_map(levels: Floats, events: Floats, non_events: Floats) -> tuple[float, float]:
    """Unpenalised logistic regression on tallied scores."""
    n_events, n_non_events = events.sum(), non_events.sum()
    if len(levels) == 1:
        return float(np.log(n_events / n_non_events)), 0.0
    counts = events + non_events
    if separates(levels[events > 0], levels[non_events > 0]):
        # The score separates the outcomes. Moving the targets just inside 0 and 1, as Platt does, keeps the slope
        # finite.
        events = events * (n_events + 1) / (n_events + 2) + non_events / (n_non_events + 2)
    centre = np.average(levels, weights=counts)
    spread = np.sqrt(np.average((levels - centre) ** 2, weights=counts))
    beta = fit_logistic(with_intercept((levels - centre) / spread), events, counts)
    return float(beta[0] - beta[1] * centre / spread), float(beta[1] / spread)
