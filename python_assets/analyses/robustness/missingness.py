"""Whether the stays that lack a marker differ from those that have it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from sepsimart.python_assets.analyses.index.strata import event_rates
from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.weights import N_BINS
from sepsimart.python_assets.stats.bins import rank_bins
from sepsimart.python_assets.stats.estimate import Z_95
from sepsimart.python_assets.stats.logistic import covariance, fit_logistic, separates, with_intercept
from sepsimart.python_assets.stats.repeats import ONE_STAY_EACH, effective_size, first_stays, has_repeats
from sepsimart.python_assets.study.catalogue import Direction

_TESTS = ["outcome_p_value", "bei_p_value", "odds_ratio", "ci_low", "ci_high", "odds_p_value"]


def severity_score(cohort: Cohort, directions: Mapping[str, Direction]) -> "pd.Series[float] | None":
    """SOFA, or else the first comparator by name, signed so that a higher score is worse."""
    if "sofa" in cohort.markers:
        return cohort.markers["sofa"]
    name = min(directions, key=lambda name: (name.casefold() != "sofa", name), default=None)
    return None if name is None else cohort.comparators[name] * (-1 if directions[name] == "low_is_bad" else 1)


def missingness(cohort: Cohort, bei: Floats, severity: "pd.Series[float] | None") -> dict[str, pd.DataFrame]:
    """The tables missingness_groups and missingness_tests. `bei` is out of sample, and every outcome is known."""
    is_top = np.zeros(len(cohort), dtype=bool)
    is_top[~np.isnan(bei)] = rank_bins(stats.rankdata(bei[~np.isnan(bei)]), N_BINS) == N_BINS - 1
    groups, tests = [], []
    for marker in cohort.markers.columns:
        is_missing = cohort.markers[marker].isna().to_numpy()
        for scope, rows in {"all": np.ones_like(is_top), "top_quintile": is_top}.items():
            described = _describe(
                is_missing[rows], bei[rows], cohort.outcome[rows], cohort.patients[rows], cohort.weights[rows]
            )
            groups.append(described.assign(marker=marker, scope=scope))
        counts = {"n_stays": len(cohort), "n_missing": is_missing.sum(), "share_missing": is_missing.mean()}
        tests.append({"marker": marker, **counts} | _test(is_missing, bei, cohort, severity))
    return {
        "missingness_groups": stack(groups),
        "missingness_tests": pd.DataFrame(tests).assign(
            severity_score=None if severity is None else str(severity.name)
        ),
    }


def _describe(is_missing: Flags, bei: Floats, outcome: Floats, patients: Ints, weights: Floats) -> pd.DataFrame:
    group = is_missing.astype(np.int64)
    table = event_rates(group, 2, outcome, patients, weights).drop(columns="ratio_to_cohort")
    by_group = pd.Series(bei).groupby(group)
    return table.assign(
        is_missing=[False, True],
        bei_lower_quartile=by_group.quantile(0.25),
        bei_median=by_group.median(),
        bei_upper_quartile=by_group.quantile(0.75),
        note=np.where(table["n_stays"] == 0, np.array("no stay falls here", dtype=object), np.array(None)),
    )


def _test(is_missing: Flags, bei: Floats, cohort: Cohort, severity: "pd.Series[float] | None") -> dict[str, Any]:
    row = dict.fromkeys(_TESTS, np.nan)
    if is_missing.all() or not is_missing.any():
        return row | {"note": "never observed" if is_missing.any() else "never missing"}
    rows = first_stays(cohort.patients) & ~np.isnan(bei)
    notes = [ONE_STAY_EACH] if has_repeats(cohort.patients) else []
    groups = rows & is_missing, rows & ~is_missing
    if all(group.any() for group in groups):
        table = [_effective_counts(cohort.outcome[g] == 1, cohort.patients[g], cohort.weights[g]) for g in groups]
        row["outcome_p_value"] = stats.fisher_exact(table).pvalue
        row["bei_p_value"] = stats.mannwhitneyu(*(bei[group] for group in groups)).pvalue if np.ptp(bei[rows]) else 1.0
    else:
        notes.append("no tests: the tested stays all have the marker, or all lack it")
    if severity is None:
        notes.append("no odds ratio: the study has neither SOFA nor a comparator")
    elif odds := _odds_of_missing(is_missing[rows], np.asarray(severity, dtype=float)[rows]):
        row |= odds
    else:
        notes.append("no odds ratio: the severity scores of stays with and without the marker overlap too little")
    return row | {"note": "; ".join(notes) or None}


def _effective_counts(is_event: Flags, patients: Ints, weights: Floats) -> list[int]:
    """The unweighted non-events and events that would say as much about the rate. Fisher's test needs whole counts."""
    rate, size = float(np.average(is_event, weights=weights)), effective_size(is_event, patients, weights)
    return [round(size * (1 - rate)), round(size * rate)]


def _odds_of_missing(is_missing: Flags, severity: Floats) -> dict[str, float] | None:
    """Logistic regression on the stays that have a severity score; None where it has no finite estimate."""
    is_missing, severity = is_missing[~np.isnan(severity)], severity[~np.isnan(severity)]
    if is_missing.all() or not is_missing.any() or separates(severity[is_missing], severity[~is_missing]):
        return None
    design = with_intercept(stats.zscore(severity))
    beta = fit_logistic(design, is_missing.astype(float))
    error = np.sqrt(covariance(design, beta @ design)[1, 1])
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp((beta[1] + Z_95 * error * np.array([0, -1, 1])) / severity.std())
    if not 0 < low < high < np.inf:
        return None
    return {
        "odds_ratio": ratio,
        "ci_low": low,
        "ci_high": high,
        "odds_p_value": 2 * stats.norm.sf(abs(beta[1]) / error),
    }
