"""Table 1: each variable in two groups of stays, with a test and a standardised difference."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.stats.repeats import ONE_STAY_EACH, first_stays
from sepsimart.python_assets.stats.sample import Row

MAX_SHAPIRO_VALUES = 5000
"""The Shapiro-Wilk p-value is unreliable on more values than this, so the test takes a seeded sample."""
ALPHA = 0.05
MIN_EXPECTED = 5

SUMMARY = ("n_observed", "n_missing", "n_level", "share", "mean", "sd", "median", "q1", "q3")


class Contrast(NamedTuple):
    test: str | None = None
    p_value: float = np.nan
    standardised_difference: float = np.nan
    note: str | None = None


def baseline_tables(cohort: Cohort, design: Design, seed: int) -> dict[str, pd.DataFrame]:
    """Table 1 by outcome, and by training against holdout, for the stays with a known outcome."""
    outcome = cohort.outcome
    variables = [
        *(("covariate", name, None, values) for name, values in cohort.covariates.items()),
        *(("marker", marker.name, marker.unit or None, cohort.markers[marker.name]) for marker in cohort.panel),
        *(("comparator", name, None, values) for name, values in cohort.comparators.items()),
    ]
    groupings = {"outcome": ({"event": outcome == 1, "no_event": outcome == 0}, variables)}
    if design.holdout.any():
        sides = {"holdout": design.holdout & ~np.isnan(outcome), "training": design.training & ~np.isnan(outcome)}
        status = ("outcome", "outcome", None, cohort.stays["outcome"].map({1: "event", 0: "no_event"}).astype(object))
        groupings["split"] = (sides, [status, *variables])
    summaries, contrasts = [], []
    for grouping, (groups, described) in groupings.items():
        first, second = groups.values()
        rows = first | second
        is_first, is_tested = first[rows], first_stays(cohort.patients[rows])
        members = dict(zip(("all", *groups), (np.ones(len(is_first), dtype=bool), is_first, ~is_first), strict=True))
        for role, name, unit, column in described if rows.any() else ():
            keys: Row = {"grouped_by": grouping, "role": role, "variable": name}
            if column.dtype == object:
                level, names = pd.factorize(column[rows], sort=True)
                # The shares of the two outcomes are event rates, so they are weighted for censoring.
                weights = cohort.weights[rows] if role == "outcome" else np.ones(len(level))
                summary, contrast = _category(level, list(names), members, is_tested, weights)
            else:
                summary, contrast = _number(column.to_numpy(dtype=float)[rows], members, is_tested, seed)
            if contrast.test and not is_tested.all():
                contrast = contrast._replace(note="; ".join(filter(None, (contrast.note, ONE_STAY_EACH))))
            blank: Row = {"unit": unit, "level": None, **dict.fromkeys(SUMMARY, np.nan)}
            summaries += [keys | blank | row for row in summary]
            contrasts.append(keys | contrast._asdict())
    return {"baseline_table": pd.DataFrame(summaries), "baseline_tests": pd.DataFrame(contrasts)}


def _number(values: Floats, members: dict[str, Flags], is_tested: Flags, seed: int) -> tuple[list[Row], Contrast]:
    seen = ~np.isnan(values)
    _, *sides = members.values()
    a, b = (values[side & seen] for side in sides)
    is_normal = _is_normal(a, seed) and _is_normal(b, seed)
    summary = [
        {"stay_group": group, "summary": "mean_sd" if is_normal else "median_iqr"} | _describe(values[rows])
        for group, rows in members.items()
    ]
    tested_a, tested_b = (values[side & seen & is_tested] for side in sides)
    if min(len(tested_a), len(tested_b)) < 2:
        return summary, Contrast(note="a group has fewer than two values")
    if np.ptp(np.r_[tested_a, tested_b]) == 0:
        return summary, Contrast(note="every value is the same")
    test = "welch_t" if is_normal else "mann_whitney"
    result = (
        stats.ttest_ind(tested_a, tested_b, equal_var=False) if is_normal else stats.mannwhitneyu(tested_a, tested_b)
    )
    if np.ptp(a) == np.ptp(b) == 0:
        return summary, Contrast(test, result.pvalue, note="no standardised difference: each group is constant")
    return summary, Contrast(test, result.pvalue, (a.mean() - b.mean()) / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2))


def _describe(values: Floats) -> Row:
    observed = values[~np.isnan(values)]
    row: Row = {"n_observed": len(observed), "n_missing": len(values) - len(observed)}
    if len(observed):
        row |= dict(zip(("q1", "median", "q3"), np.percentile(observed, [25, 50, 75]), strict=True))
        row |= {"mean": observed.mean(), "sd": observed.std(ddof=1) if len(observed) > 1 else np.nan}
    return row


def _is_normal(values: Floats, seed: int) -> bool:
    if len(values) > MAX_SHAPIRO_VALUES:
        values = np.random.default_rng(seed).choice(values, MAX_SHAPIRO_VALUES, replace=False)
    return bool(len(values) >= 3 and np.ptp(values) > 0 and stats.shapiro(values).pvalue >= ALPHA)


def _category(
    level: Ints, names: list[str], members: dict[str, Flags], is_tested: Flags, weights: Floats
) -> tuple[list[Row], Contrast]:
    def tally(rows: Flags) -> Ints:
        return np.bincount(level[rows & (level >= 0)], minlength=len(names))

    def shares(rows: Flags) -> Floats:
        totals = np.bincount(level[rows & (level >= 0)], weights[rows & (level >= 0)], minlength=len(names))
        return np.asarray(totals / (totals.sum() or np.nan))

    summary: list[Row] = []
    for group, rows in members.items():
        counts = tally(rows)
        n = int(counts.sum())
        row: Row = {"stay_group": group, "summary": "count", "n_observed": n, "n_missing": int(rows.sum()) - n}
        by_level = zip(names, counts, shares(rows), strict=True)
        summary += [row | {"level": name, "n_level": k, "share": share} for name, k, share in by_level] or [row]
    _, *sides = members.values()
    table = np.array(
        [np.round(np.nan_to_num(shares(side & is_tested)) * tally(side & is_tested).sum()) for side in sides]
    )
    table = table[:, table.any(axis=0)]
    if table.shape[1] < 2 or not table.any(axis=1).all():
        return summary, Contrast(note="needs two levels, and values in both groups")
    difference = category_difference(*map(shares, sides))
    notes = ["no standardised difference: the groups share no level"] if np.isnan(difference) else []
    is_sparse = stats.contingency.expected_freq(table).min() < MIN_EXPECTED
    if is_sparse and table.shape == (2, 2):
        test, result = "fisher_exact", stats.fisher_exact(table)
    else:
        test, result = "chi_square", stats.chi2_contingency(table)
        notes += [f"approximate: an expected count is below {MIN_EXPECTED}"] if is_sparse else []
    return summary, Contrast(test, result.pvalue, difference, "; ".join(notes) or None)


def category_difference(a: Floats, b: Floats) -> float:
    """Yang and Dalton's Mahalanobis distance between two sets of shares, in a closed form that needs no matrix."""
    if not (a * b).any():
        return np.nan
    overlap = np.sum((a - b) ** 2 / (a + b)) / 2
    return float(2 * np.sqrt(overlap / (1 - overlap)))
