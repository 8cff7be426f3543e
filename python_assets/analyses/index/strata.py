"""The outcome by stratum of the out-of-sample index. Every stay is in one row, so each table adds up to its set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.scorers.index.model import TIERS
from sepsimart.python_assets.scorers.index.weights import N_BINS
from sepsimart.python_assets.stats.bins import rank_bins
from sepsimart.python_assets.stats.proportions import wilson_interval
from sepsimart.python_assets.stats.repeats import effective_size


def event_rates(stratum: Ints, n_strata: int, outcome: Floats, patients: Ints, weights: Floats) -> pd.DataFrame:
    """A row per stratum from 0, with its weighted event rate and that rate's Wilson interval."""
    n_stays = np.bincount(stratum, minlength=n_strata)
    n_events = np.bincount(stratum[outcome == 1], minlength=n_strata)
    rate = _mean_by(stratum, n_strata, outcome, weights)
    members = (stratum == at for at in range(n_strata))
    size = np.array([effective_size(outcome[rows] == 1, patients[rows], weights[rows]) for rows in members])
    low, high = wilson_interval(rate * size, size)
    return pd.DataFrame(
        {
            "n_stays": n_stays,
            "n_events": n_events,
            "event_rate": rate,
            "ratio_to_cohort": rate / (np.average(outcome, weights=weights) if outcome.any() else np.nan),
            "ci_low": low,
            "ci_high": high,
            "note": pd.Series(None if outcome.any() else "no ratio: the cohort has no events", range(n_strata), object),
        }
    )


def _mean_by(stratum: Ints, n_strata: int, values: Floats, weights: Floats) -> Floats:
    sums, totals = (np.bincount(stratum, amounts, minlength=n_strata) for amounts in (weights * values, weights))
    return np.asarray(sums / np.where(totals > 0, totals, np.nan))


def outcome_by_quintile(bei: Floats, outcome: Floats, patients: Ints, weights: Floats) -> pd.DataFrame:
    """Quintile 1 has the lowest index. Equal scores share a quintile."""
    scored = ~np.isnan(bei)
    stratum = np.full(len(bei), N_BINS)
    stratum[scored] = rank_bins(rankdata(bei[scored]), N_BINS)
    return _by_stratum("quintile", range(1, N_BINS + 1), stratum, bei, outcome, patients, weights)


def outcome_by_tier(
    tiers: Sequence[str | None], bei: Floats, outcome: Floats, patients: Ints, weights: Floats
) -> pd.DataFrame:
    return _by_stratum("energy_tier", TIERS, positions_in(TIERS, tiers), bei, outcome, patients, weights)


def positions_in(names: Sequence[str], labels: Sequence[str | None]) -> Ints:
    """Each label's position among the names; one past the last for None."""
    position = pd.Index(names).get_indexer(pd.Index(labels, dtype=object))
    return np.where(position < 0, len(names), position).astype(np.int64)


def _by_stratum(
    column: str, names: Sequence[object], stratum: Ints, bei: Floats, outcome: Floats, patients: Ints, weights: Floats
) -> pd.DataFrame:
    table = event_rates(stratum, len(names) + 1, outcome, patients, weights)
    table.insert(0, column, pd.Series([*names, None], dtype=object))
    table["mean_bei"] = _mean_by(stratum, len(table), bei, weights)
    table.loc[table["n_stays"] == 0, "note"] = "no stay falls here"
    table.loc[len(names), "note"] = "no index: these stays have only markers without weight in their training fold"
    return table[table[column].notna() | (table["n_stays"] > 0)]
