"""Survival and cumulative incidence curves, and log-rank tests between them."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from sepsimart.python_assets.analyses.survival.follow_up import FollowUp
from sepsimart.python_assets.analyses.survival.likelihood import MIN_EVENTS_FOR_SANDWICH, PartialLikelihood, RiskSets
from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.estimate import Z_95
from sepsimart.python_assets.stats.repeats import sandwich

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


def aalen_johansen(follow_up: FollowUp, days: Floats) -> pd.DataFrame:
    """The cumulative incidence on each of the days, and survival as the rest, with its 95% log-log interval.

    Without competing events this is Kaplan-Meier. lifelines has it too, but breaks tied days at random.
    """
    stays = follow_up.take(np.argsort(follow_up.days, kind="stable"))
    ended = np.searchsorted(stays.days, days, side="right")
    survival, variance, still_open = (
        np.append(at_start, after_stay)[ended] for at_start, after_stay in zip((1, 0, 1), _steps(stays), strict=True)
    )
    survival = np.where((days > stays.days[-1]) & (still_open > 0), np.nan, survival)
    inside = np.where((survival > 0) & (survival < 1), survival, np.nan)
    spread = np.sqrt(variance) / inside / -np.log(inside)
    stretch = np.exp(Z_95 * np.where(spread > 1e-6, spread, np.nan))
    notes = {
        "nobody was followed this long": np.isnan(survival),
        "no interval at 0 or 1": np.isnan(inside),
        "no interval: too few different patients": np.isnan(stretch),
    }
    n_events, n_competing = (np.append(0, np.cumsum(kind))[ended] for kind in (stays.event, stays.competing))
    return pd.DataFrame(
        {
            "day": days,
            "survival": survival,
            "ci_low": inside**stretch,
            "ci_high": inside ** (1 / stretch),
            "cumulative_incidence": 1 - survival,
            "n_at_risk": len(stays) - np.searchsorted(stays.days, days),
            "n_events": n_events,
            "n_competing": n_competing,
            "n_censored": ended - n_events - n_competing,
            "note": np.select(list(notes.values()), list(notes), np.array(None)),
        }
    )


def _steps(stays: FollowUp) -> tuple[Floats, Floats, Floats]:
    """At the end of each stay's last day: survival, its variance, and the share with neither kind of event.

    The stays are in the order of their days. The variance is the infinitesimal jackknife over patients, which is
    Greenwood's where each has one stay and nothing competes.
    """
    _, first, day = np.unique(stays.days, return_index=True, return_inverse=True)
    has_either = stays.event | stays.competing
    n_at_risk, n_events, n_either = len(stays) - first, np.bincount(day, stays.event), np.bincount(day, has_either)
    event_free = np.cumprod(1 - n_either / n_at_risk, dtype=np.float64)
    share_each = np.append(1, event_free[:-1]) / n_at_risk
    survival = event_free + np.cumsum(share_each * (n_either - n_events))
    survival[np.cumsum(n_events) == 0] = 1

    # A stay's influence on a day is direct + survival * indirect. Both parts are fixed once the stay has ended, and
    # are the same for all open stays.
    per_survivor = 1 / np.maximum(n_at_risk - n_either, 1)
    open_indirect = -np.cumsum(per_survivor * n_either / n_at_risk)
    open_direct = -np.cumsum((share_each * n_events - survival * per_survivor * n_either) / n_at_risk)
    indirect = open_indirect[day] + has_either * per_survivor[day]
    direct = open_direct[day] + stays.event * share_each[day] - has_either * (survival * per_survivor)[day]
    factors = (np.ones(len(stays)), survival[day], (open_direct + survival * open_indirect)[day])
    variance = _sum_of_squares_by_patient(stays.patients, direct, indirect, factors)
    return survival[day], variance, event_free[day]


def _sum_of_squares_by_patient(patients: Ints, direct: Floats, indirect: Floats, factors: Sequence[Floats]) -> Floats:
    """After each stay ends, the sum over patients of (factors · (direct, indirect, open stays))².

    A patient's three totals change only when one of their stays ends, so running sums of products give every day.
    """
    by_patient = pd.DataFrame({"direct": direct, "indirect": indirect}).groupby(patients)
    after = [*by_patient.cumsum().to_numpy().T, by_patient.cumcount(ascending=False).to_numpy()]
    before = [after[0] - direct, after[1] - indirect, after[2] + 1]
    total = factors[2] ** 2 * (2 * after[2] + 1).sum()
    for i, j in product(range(3), repeat=2):
        total += factors[i] * factors[j] * np.cumsum(after[i] * after[j] - before[i] * before[j])
    return np.asarray(np.maximum(total, 0))


def log_rank(groups: Sequence[FollowUp]) -> dict[str, float | str | None]:
    """The log-rank test: chi_square, df, p_value, method and note. A competing event counts as censoring."""
    from lifelines.statistics import multivariate_logrank_test

    untested: dict[str, float | str | None] = {"chi_square": np.nan, "df": np.nan, "p_value": np.nan, "method": None}
    if len(groups) < 2:
        return untested | {"note": "fewer than two groups"}
    stays = FollowUp(
        np.concatenate([group.days for group in groups]),
        np.concatenate([group.event for group in groups]),
        np.concatenate([group.patients for group in groups]),
        np.concatenate([group.competing for group in groups]),
    )
    first_event = stays.days[stays.event].min(initial=np.inf)
    # A group whose follow-up ends before the first event adds no information.
    compared = [position for position, group in enumerate(groups) if group.days.max() >= first_event]
    if len(compared) < 2 or not stays.has_contrast:
        return untested | {"note": "no event tells the groups apart"}
    group = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    statistics = {}
    if not stays.patients_repeat or min(groups[at].n_events for at in compared) < MIN_EVENTS_FOR_SANDWICH:
        statistics["log_rank"] = multivariate_logrank_test(stays.days, group, stays.event).test_statistic
    if stays.patients_repeat:
        terms = (group[:, None] == np.array(compared[1:])).astype(float)
        scores = PartialLikelihood(RiskSets(stays), terms, np.zeros(terms.shape[1])).score_residuals()
        total = scores.sum(axis=1)
        statistics["robust_score"] = total @ np.linalg.pinv(sandwich(scores, stays.patients)) @ total
    method, statistic = min(statistics.items(), key=lambda test: test[1])
    df = len(compared) - 1
    return {"chi_square": statistic, "df": df, "p_value": stats.chi2.sf(statistic, df), "method": method, "note": None}
