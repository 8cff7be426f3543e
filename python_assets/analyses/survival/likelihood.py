"""Cox's partial likelihood with Efron's ties, without a loop over stays.

lifelines has residuals too, but they take quadratic time, and its robust variance ignores tied days.
"""

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.survival.follow_up import FollowUp
from sepsimart.python_assets.arrays import Floats

MIN_EVENTS_FOR_SANDWICH = 10
"""With fewer events the sandwich variance can be near 0 by chance, so it is raised to the model-based one."""


class RiskSets:
    """Sums over the stays at risk. "Per event" is in the order of `events`, which is by day."""

    def __init__(self, follow_up: FollowUp) -> None:
        self.follow_up = follow_up
        self.order = np.lexsort((~follow_up.event, follow_up.days))
        self.events = self.order[follow_up.event[self.order]]
        event_days = follow_up.days[self.events]
        self.first_at_risk = np.searchsorted(follow_up.days[self.order], event_days)
        self.n_events_by_exit = np.searchsorted(event_days, follow_up.days, side="right")
        _, self._first_tie, self._day, ties = np.unique(
            event_days, return_index=True, return_inverse=True, return_counts=True
        )
        self.n_tied = ties[self._day][:, None]
        self.tie_share = (np.arange(len(event_days)) - self._first_tie[self._day])[:, None] / self.n_tied

    def over_ties(self, per_event: Floats) -> Floats:
        """Per event, the sum over that day's events."""
        return np.asarray(np.add.reduceat(per_event, self._first_tie)[self._day])

    def at_risk(self, per_stay: Floats, reduce: np.ufunc = np.add) -> Floats:
        """Per event, the sum (or the like) over the stays still followed on that day."""
        return np.asarray(reduce.accumulate(per_stay[self.order[::-1]])[::-1][self.first_at_risk])

    def efron_sum(self, per_stay: Floats) -> Floats:
        return self.at_risk(per_stay) - self.tie_share * self.over_ties(per_stay[self.events])

    def while_at_risk(self, per_event: Floats) -> Floats:
        """Per stay, the sum over the events that it was at risk for: the transpose of `efron_sum`."""
        sums = np.vstack([np.zeros(per_event.shape[1]), per_event.cumsum(axis=0)])[self.n_events_by_exit]
        sums[self.events] -= self.over_ties(self.tie_share * per_event)
        return sums

    def share_failed(self) -> Floats:
        """Per event, 1 minus the Kaplan-Meier estimate just before its day."""
        n_at_risk = len(self.order) - self.first_at_risk
        surviving = pd.Series(1 - self.n_tied[:, 0] / n_at_risk).iloc[self._first_tie].cumprod().shift(fill_value=1)
        return np.asarray(1 - surviving.to_numpy()[self._day, None])


class PartialLikelihood:
    """The partial likelihood at given coefficients. A `weight` per event multiplies each term by a function of time."""

    def __init__(self, risk_sets: RiskSets, terms: Floats, coefficients: Floats) -> None:
        self._sets, self._terms = risk_sets, terms
        log_hazard = (terms @ coefficients)[:, None]
        self._hazard = np.exp(log_hazard)
        self._total = risk_sets.efron_sum(self._hazard)
        self._means = risk_sets.efron_sum(self._hazard * terms) / self._total
        self.log = float(log_hazard[risk_sets.events].sum() - np.log(self._total).sum())

    def score(self, weight: Floats | float = 1.0) -> Floats:
        return np.asarray((weight * (self._terms[self._sets.events] - self._means)).sum(axis=0))

    def information(self, weight: Floats | float = 1.0) -> Floats:
        return (self._terms * self._expected(weight)).T @ self._terms - (weight * self._means).T @ self._means

    def score_residuals(self, weight: Floats | float = 1.0) -> Floats:
        """Each stay's part of the score, with a row per term. The sandwich variance is made from these."""
        sets = self._sets
        residuals = self._expected(weight * self._means) - self._expected(weight) * self._terms
        residuals[sets.events] += weight * (self._terms[sets.events] - sets.over_ties(self._means) / sets.n_tied)
        return residuals.T

    def effective_events(self, covariance: Floats) -> Floats:
        """How many events each coefficient rests on, by Satterthwaite's rule: few for a rare level or an outlier."""
        expected = self._expected(1.0)
        squares = ((self._terms - np.average(self._terms, axis=0, weights=expected[:, 0])) @ covariance) ** 2
        return np.asarray((expected * squares).sum(axis=0) ** 2 / (expected * squares**2).sum(axis=0))

    def _expected(self, weight: Floats | float) -> Floats:
        return self._hazard * self._sets.while_at_risk(weight / self._total)
