"""The tipping taxonomy: the event rate among the stays that each marker tips."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.index.strata import event_rates, positions_in
from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.repeats import ONE_STAY_EACH, first_stays

MIN_STABLE_STAYS = 20
N_PERMUTATIONS = 9_999
MIN_PERMUTATIONS = 199
MAX_SHUFFLED_STAYS = 50_000_000
"""Weighted stays are shuffled one by one, so a large censored cohort gets fewer permutations."""


def tipping_taxonomy(
    tipping: Sequence[str | None], outcome: Floats, patients: Ints, weights: Floats, markers: Sequence[str]
) -> pd.DataFrame:
    """A row per marker, and a last one for the stays without a tipping marker. Every outcome must be known."""
    table = event_rates(positions_in(markers, tipping), len(markers) + 1, outcome, patients, weights)
    table.insert(0, "marker", pd.Series([*markers, None], dtype=object))
    table["tier"] = [taxonomy_tier(rate) for rate in table["event_rate"]]
    table["is_stable"] = table["n_stays"] >= MIN_STABLE_STAYS
    table.loc[table["n_stays"] == 0, "note"] = "unclassified: no stay falls here"
    return table


def tipping_test(
    tipping: Sequence[str | None], outcome: Floats, patients: Ints, weights: Floats, seed: int
) -> pd.DataFrame:
    """One row: a permutation test of whether the event rate differs by tipping marker, with none as a group."""
    rows = first_stays(patients)
    group, _ = pd.factorize(np.array(tipping, dtype=object)[rows], sort=True, use_na_sentinel=False)
    sizes, events = np.bincount(group), np.bincount(group, outcome[rows])
    n_stays, n_events = int(sizes.sum()), int(events.sum())
    row: dict[str, object] = {"n_stays": n_stays, "n_events": n_events, "n_groups": len(sizes)}
    if len(sizes) < 2 or n_events in (0, n_stays):
        note = "needs two groups, and both events and non-events"
        return pd.DataFrame([row | {"chi_square": np.nan, "n_permutations": 0, "p_value": np.nan, "note": note}])
    residuals = weights[rows] * (outcome[rows] - np.average(outcome[rows], weights=weights[rows]))
    rng = np.random.default_rng(seed)
    if (weights[rows] == 1).all():
        # A random draw of each group's event count equals a shuffle, and its cost does not grow with the cohort.
        shuffled = rng.multivariate_hypergeometric(sizes, n_events, size=N_PERMUTATIONS) - sizes * n_events / n_stays
    else:
        n_permutations = np.clip(MAX_SHUFFLED_STAYS // n_stays, MIN_PERMUTATIONS, N_PERMUTATIONS)
        shuffled = np.array([np.bincount(group, rng.permutation(residuals)) for _ in range(n_permutations)])
    # Without weights, this is Pearson's chi-square.
    statistics = np.sum(np.vstack([np.bincount(group, residuals), shuffled]) ** 2 / sizes, axis=1) / residuals.var()
    row |= {
        "chi_square": statistics[0],
        "n_permutations": len(shuffled),
        "p_value": np.mean(statistics >= statistics[0] * (1 - 1e-9) - 1e-12),
        "note": None if rows.all() else ONE_STAY_EACH,
    }
    return pd.DataFrame([row])


def taxonomy_tier(rate: float) -> str | None:
    if np.isnan(rate):
        return None
    return "KILL" if rate >= 0.4 else "MODERATE" if rate >= 0.25 else "NOISE" if rate > 0.2 else "BENIGN"
