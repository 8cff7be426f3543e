"""A number with its 95% interval, or the reason that there is none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

Z_95 = float(ndtri(0.975))


class Estimate(NamedTuple):
    """NaN stands for what cannot be estimated, and `note` says why."""

    estimate: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    ci_method: str | None = None
    note: str | None = None


def with_interval(estimate: float, low: float, high: float, method: str) -> Estimate:
    """The estimate with its interval. An interval of zero width would claim false certainty, so it is left out."""
    if not high - low > 1e-12:
        return Estimate(float(estimate), note="no interval: the stays show no variation in this measure")
    return Estimate(float(estimate), float(low), float(high), method)


def wald(estimate: float, variance: float, method: str) -> Estimate:
    margin = Z_95 * np.sqrt(variance)
    return with_interval(estimate, estimate - margin, estimate + margin, method)


def average(repetitions: Sequence[Estimate]) -> Estimate:
    """The mean of the estimates and of their intervals' ends.

    Repetitions reuse the same stays, so more of them must not narrow the interval.
    """
    estimate, low, high = np.mean([repetition[:3] for repetition in repetitions], axis=0)
    note = next((repetition.note for repetition in repetitions if repetition.note), None)
    return Estimate(estimate, low, high, None if np.isnan(low) else repetitions[0].ci_method, note)
