"""Whether a scorer's probabilities match the rates that were observed."""

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import chi2, rankdata

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.bins import rank_bins
from sepsimart.python_assets.stats.estimate import Estimate, wald
from sepsimart.python_assets.stats.logistic import (
    covariance,
    fit_logistic,
    robust_covariance,
    separates,
    with_intercept,
)
from sepsimart.python_assets.stats.proportions import proportion
from sepsimart.python_assets.stats.repeats import ONE_STAY_EACH, first_stays, has_repeats
from sepsimart.python_assets.stats.sample import Sample

N_GROUPS = 10
HOSMER_LEMESHOW = ("hosmer_lemeshow_chi_square", "hosmer_lemeshow_df", "hosmer_lemeshow_p")
# A probability that has rounded to 0 or 1 still needs finite log-odds.
EDGE = 1e-15
CALIBRATION = ("calibration_slope", "calibration_intercept", "calibration_in_the_large")
WITHOUT_CERTAIN = "leaves out the probabilities of exactly 0 or 1, which have no log-odds"


def calibration_metrics(sample: Sample) -> dict[str, Estimate]:
    """The unpenalised slope with its joint intercept, and the intercept with the slope fixed at 1."""
    # A supplied probability of exactly 0 or 1 has no log-odds, and any substitute would dominate the slope.
    is_certain = np.isin(sample.probability, (0, 1)) & np.isin(sample.risk, (-1, 0, 1))
    if not is_certain.any():
        return _calibration_metrics(sample)
    others = sample.take(~is_certain)
    if not 0 < others.outcome.sum() < len(others):
        return dict.fromkeys(CALIBRATION, Estimate(note="probabilities of exactly 0 or 1 have no log-odds"))
    return {name: one._replace(note=one.note or WITHOUT_CERTAIN) for name, one in _calibration_metrics(others).items()}


def _calibration_metrics(sample: Sample) -> dict[str, Estimate]:
    log_odds = logit(np.clip(sample.probability, EDGE, 1 - EDGE))
    (in_the_large,) = _regress(sample, np.ones((1, len(sample))), np.eye(1), offset=log_odds)
    centre, spread = log_odds.mean(), log_odds.std()
    if np.ptp(sample.risk) == 0 or spread < 1e-9:
        # A constant score gets a slightly different probability in each fold. A slope on those would be noise.
        intercept = slope = Estimate(note="every stay has the same score or probability")
    elif separates(log_odds[sample.is_event], log_odds[~sample.is_event]):
        intercept = slope = Estimate(note="the probabilities separate the outcomes, so the slope is infinite")
    else:
        unscale = np.array([[1, -centre / spread], [0, 1 / spread]])
        intercept, slope = _regress(sample, with_intercept((log_odds - centre) / spread), unscale)
    return dict(zip(CALIBRATION, (slope, intercept, in_the_large), strict=True))


def _regress(sample: Sample, design: Floats, unscale: Floats, offset: Floats | float = 0) -> list[Estimate]:
    """`unscale` takes the coefficients of the standardised terms back to those of the log-odds."""
    weight = sample.weight
    beta = fit_logistic(design, weight * sample.outcome, weight, offset)
    log_odds = beta @ design + offset
    if has_repeats(sample.patients) or sample.is_weighted:
        spread = robust_covariance(design, log_odds, sample.outcome, weight, sample.patients)
        method = "wald_clustered" if has_repeats(sample.patients) else "wald_sandwich"
    else:
        spread, method = covariance(design, log_odds, weight), "wald"
    variances = np.diag(unscale @ spread @ unscale.T)
    return [wald(value, variance, method) for value, variance in zip(unscale @ beta, variances, strict=True)]


def hosmer_lemeshow(sample: Sample, *, is_new_data: bool) -> dict[str, Estimate]:
    """The Hosmer-Lemeshow test on up to ten groups.

    It loses two degrees of freedom where the probabilities were fitted to these stays.
    """
    rows = first_stays(sample.patients)
    probability, outcome, weight = sample.probability[rows], sample.outcome[rows], sample.weight[rows]
    _, group = np.unique(_groups(probability), return_inverse=True)
    size, observed, expected = (np.bincount(group, weight * values) for values in (1, outcome, probability))
    variance, degrees = expected * (1 - expected / size), len(size) - (0 if is_new_data else 2)
    if degrees < 1 or np.ptp(sample.risk) == 0:
        return dict.fromkeys(HOSMER_LEMESHOW, Estimate(note="too few distinct scores to form groups"))
    if variance.min() < EDGE:
        return dict.fromkeys(HOSMER_LEMESHOW, Estimate(note="a group's probabilities are all 0 or all 1"))
    # Censoring weights increase a count's variance. Events have smaller weights than non-events, so each outcome gets
    # its own factor.
    of_events, of_others = (_inflation(weight[outcome == side]) for side in (1, 0))
    variance *= of_events + (of_others - of_events) * expected / size
    statistic = np.sum((observed - expected) ** 2 / variance)
    values, note = (statistic, degrees, chi2.sf(statistic, degrees)), None if rows.all() else ONE_STAY_EACH
    return {name: Estimate(float(value), note=note) for name, value in zip(HOSMER_LEMESHOW, values, strict=True)}


def _inflation(weights: Floats) -> float:
    return float(np.average(weights, weights=weights)) if len(weights) else 1.0


def calibration_bins(sample: Sample) -> pd.DataFrame:
    group = _groups(sample.probability)
    rows = []
    for number, members in enumerate((sample.take(group == at) for at in np.unique(group)), start=1):
        rate = proportion(members.is_event, members.patients, members.weight)
        rows.append(
            {"bin": number, **members.counts, "mean_probability": members.mean(members.probability)}
            | {"event_rate": rate.estimate, "ci_low": rate.ci_low, "ci_high": rate.ci_high}
        )
    return pd.DataFrame(rows)


def _groups(probability: Floats) -> Ints:
    return rank_bins(rankdata(probability), N_GROUPS)
