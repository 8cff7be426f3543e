"""Kaplan-Meier curves, and log-rank tests between them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.evaluation.estimate import Z_95
from sepsimart.python_assets.survival.follow_up import FollowUp
from sepsimart.python_assets.survival.likelihood import MIN_EVENTS_FOR_SANDWICH, PartialLikelihood, RiskSets

MAX_WHOLE_DAYS = 400
MAX_EVENT_DAYS = 200
MAX_LANDMARKS = 7


def landmark_days(last_day: float) -> Floats:
    """A few round days, for a table of the numbers at risk."""
    steps = (1, 2, 7, 15, 30, 60, 90, 180, 365, 365 * np.ceil(last_day / 365 / (MAX_LANDMARKS - 1)))
    step = next(step for step in steps if last_day <= step * (MAX_LANDMARKS - 1))
    return np.append(np.arange(0, last_day, step), last_day)


def curve_days(follow_up: FollowUp, last_day: float) -> Floats:
    """The days on which every curve is reported. Their number does not grow with the cohort."""
    whole = np.arange(0, last_day, max(np.ceil(last_day / MAX_WHOLE_DAYS), 1))
    events = np.unique(follow_up.days[follow_up.event])
    return np.unique(np.concatenate([whole, landmark_days(last_day), events if len(events) <= MAX_EVENT_DAYS else []]))


def kaplan_meier(follow_up: FollowUp, days: Floats) -> pd.DataFrame:
    """The estimate on each of the days, with its 95% log-log interval."""
    from lifelines import KaplanMeierFitter

    curve = KaplanMeierFitter().fit(follow_up.days, follow_up.event).survival_function_
    survival = curve.to_numpy()[np.searchsorted(curve.index, days, side="right") - 1, 0]
    survival = np.where((days > follow_up.days.max()) & (survival > 0), np.nan, survival)
    inside = np.where((survival > 0) & (survival < 1), survival, np.nan)
    spread = np.sqrt(_log_survival_variance(follow_up, days)) / -np.log(inside)
    stretch = np.exp(Z_95 * np.where(spread > 1e-6, spread, np.nan))
    notes = {
        "nobody was followed this long": np.isnan(survival),
        "no interval at 0 or 1": np.isnan(inside),
        "no interval: too few different patients": np.isnan(stretch),
    }
    return pd.DataFrame(
        {
            "day": days,
            "survival": survival,
            "ci_low": inside**stretch,
            "ci_high": inside ** (1 / stretch),
            "n_at_risk": len(follow_up) - np.searchsorted(np.sort(follow_up.days), days),
            "n_events": np.searchsorted(np.sort(follow_up.days[follow_up.event]), days, side="right"),
            "n_censored": np.searchsorted(np.sort(follow_up.days[~follow_up.event]), days, side="right"),
            "note": np.select(list(notes.values()), list(notes), np.array(None)),
        }
    )


def _log_survival_variance(follow_up: FollowUp, days: Floats) -> Floats:
    """The infinitesimal jackknife over patients. It is Greenwood's formula where each has one stay.

    A patient's influence on a day is `ended - open * greenwood`: the fixed part of the stays that have ended, and the
    number of stays still open. Sums of their squares change only when a stay ends, so running totals give every day.
    """
    stays = follow_up.take(np.argsort(follow_up.days, kind="stable"))
    _, first, exit_of = np.unique(stays.days, return_index=True, return_inverse=True)
    n_at_risk, n_events = len(stays) - first, np.bincount(exit_of, stays.event)
    n_survivors = np.maximum(n_at_risk - n_events, 1)
    greenwood = np.cumsum(n_events / n_at_risk / n_survivors)
    influence = stays.event / n_survivors[exit_of] - greenwood[exit_of]

    by_patient = pd.Series(influence).groupby(stays.patients)
    ended, still_open = by_patient.cumsum().to_numpy(), by_patient.cumcount(ascending=False).to_numpy()
    ended_before, open_before = ended - influence, still_open + 1
    ended_squares = np.cumsum(ended**2 - ended_before**2)
    products = np.cumsum(ended * still_open - ended_before * open_before)
    open_squares = (2 * still_open + 1).sum() - np.cumsum(2 * still_open + 1)
    variance = ended_squares - 2 * greenwood[exit_of] * products + greenwood[exit_of] ** 2 * open_squares
    return np.append(0, np.maximum(variance, 0))[np.searchsorted(stays.days, days, side="right")]


def log_rank(groups: Sequence[FollowUp]) -> dict[str, float | str | None]:
    """chi_square, df, p_value, method and note."""
    from lifelines.statistics import multivariate_logrank_test

    untested: dict[str, float | str | None] = {"chi_square": np.nan, "df": np.nan, "p_value": np.nan, "method": None}
    if len(groups) < 2:
        return untested | {"note": "fewer than two groups"}
    stays = FollowUp(
        np.concatenate([group.days for group in groups]),
        np.concatenate([group.event for group in groups]),
        np.concatenate([group.patients for group in groups]),
    )
    first_event = stays.days[stays.event].min(initial=np.inf)
    # A group that has left before the first event says nothing.
    compared = [position for position, group in enumerate(groups) if group.days.max() >= first_event]
    if len(compared) < 2 or not stays.has_contrast:
        return untested | {"note": "no event tells the groups apart"}
    group = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    statistics = {}
    if not stays.patients_repeat or min(groups[at].n_events for at in compared) < MIN_EVENTS_FOR_SANDWICH:
        statistics["log_rank"] = multivariate_logrank_test(stays.days, group, stays.event).test_statistic
    if stays.patients_repeat:
        terms = (group[:, None] == np.array(compared[1:])).astype(float)
        scores = PartialLikelihood(RiskSets(stays), terms, np.zeros(terms.shape[1])).patient_scores()
        statistics["robust_score"] = scores.sum(axis=0) @ np.linalg.pinv(scores.T @ scores) @ scores.sum(axis=0)
    method, statistic = min(statistics.items(), key=lambda test: test[1])
    df = len(compared) - 1
    return {"chi_square": statistic, "df": df, "p_value": stats.chi2.sf(statistic, df), "method": method, "note": None}
