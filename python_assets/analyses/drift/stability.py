"""The population stability index and the change in missing rate, each tested against chance."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chi2, fisher_exact

from sepsimart.python_assets.analyses.drift.distribution import Distribution, bin_rows
from sepsimart.python_assets.analyses.evaluation.comparisons import holm
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.stats.quantiles import MIN_PATIENTS

LARGE = 0.1
"""The smallest index, and the smallest change in a missing rate, that is flagged."""
SIGNIFICANCE = 0.01


class Shift(NamedTuple):
    value: float = np.nan
    p_value: float = np.nan
    note: str | None = None


def stability_index(training: Distribution, current: Distribution) -> Shift:
    """The index and its p-value. Between two samples of one population, the index over 1/n + 1/m is chi-square."""
    if not (training.has_enough and current.has_enough):
        where = "here" if training.has_enough else "in training"
        return Shift(note=f"fewer than {MIN_PATIENTS} patients have it {where}")
    if training.n_bins == 1:
        return Shift(note="too few training patients differ in it to form bins")
    counts = np.array([training.counts, current.counts])
    counts = counts[:, counts.any(axis=0)]
    # Half a stay is added per bin, shared out like the pooled cohorts, so that an empty bin gives a finite index.
    padded = counts + counts.sum(axis=0) / counts.sum() * counts.shape[1] / 2
    before, after = padded / padded.sum(axis=1, keepdims=True)
    index = float(np.sum((after - before) * np.log(after / before)))
    scale = sum(1 / (cohort.n_observed * cohort.stay_weight) for cohort in (training, current))
    return Shift(index, float(chi2.sf(index / scale, max(counts.shape[1] - 1, 1))))


def missing_rate_change(training: Distribution, current: Distribution) -> Shift:
    table = [[round(n * one.stay_weight) for n in (one.n_missing, one.n_observed)] for one in (training, current)]
    return Shift(_missing_rate(current) - _missing_rate(training), float(fisher_exact(table).pvalue))


def drift_tables(scopes: Mapping[str, Sequence[tuple[Distribution, Distribution]]]) -> dict[str, pd.DataFrame]:
    """The tables `drift` and `drift_bins`.

    Each scope lists pairs: a training distribution, and its own in the same bins.
    """
    rows, bins = [], []
    for scope, pairs in scopes.items():
        for before, after in pairs:
            keys = {"scope": scope, "kind": before.kind, "name": before.name}
            rows += [
                keys
                | {"statistic": "psi", "training_level": before.median, "current_level": after.median}
                | {"n_training": before.n_observed, "n_stays": after.n_observed}
                | stability_index(before, after)._asdict(),
                keys
                | {"statistic": "missing_rate_change", "n_training": before.n_stays, "n_stays": after.n_stays}
                | {"training_level": _missing_rate(before), "current_level": _missing_rate(after)}
                | missing_rate_change(before, after)._asdict(),
            ]
            if before.n_bins > 1:
                bins.append(_side_by_side(before, after).assign(scope=scope))
    if not rows:
        return {}
    drift = pd.DataFrame(rows)
    drift["p_holm"] = holm(drift["p_value"].to_numpy())
    # A marker that under a tenth of the stays have can never lose 0.1, so losing half its coverage counts too.
    has_halved = (drift["statistic"] != "psi") & (1 - drift["current_level"] < (1 - drift["training_level"]) / 2)
    is_flagged = ((drift["value"].abs().round(12) >= LARGE) | has_halved) & (drift["p_holm"] < SIGNIFICANCE)
    drift["drifted"] = is_flagged.astype("boolean").mask(drift["value"].isna())
    return {"drift": drift, "drift_bins": stack(bins)}


def _missing_rate(distribution: Distribution) -> float:
    return distribution.n_missing / distribution.n_stays


def _side_by_side(training: Distribution, current: Distribution) -> pd.DataFrame:
    return bin_rows(training).assign(
        value_above=lambda rows: rows["value_up_to"].shift(),
        n_training=training.counts,
        n_stays=current.counts,
        training_share=training.counts / training.n_observed,
        share=current.counts / (current.n_observed or np.nan),
    )
