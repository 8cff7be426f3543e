"""The shareable form of the drift tables.

`training_bins` has none: `drift_bins` counts nearly the same stays, and the two together would undo the rounding.
"""

import pandas as pd

from sepsimart.python_assets.analyses.evaluation.sharing.performance import metrics
from sepsimart.python_assets.suppression.columns import (
    Columns,
    Rule,
    hide_revealing_zeros,
)
from sepsimart.python_assets.suppression.counts import STEP, SUPPRESSED, rounded, shared_count
from sepsimart.python_assets.suppression.source import Source


def drift(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Leaves out the p-values, from which the exact counts could be worked out."""
    rows["n_fewer"] = rows[["n_training", "n_stays"]].min(axis=1)
    levels = {"training_level": "n_training", "current_level": "n_stays"}
    rule = Columns(
        "scope kind name statistic note", "n_fewer n_training n_stays", {"value": 2}, medians=" ".join(levels)
    )
    shared, is_rate = rule(rows, source).drop(columns="n_fewer"), rows["statistic"] != "psi"
    for level, size in levels.items():
        missing = (rows[level] * rows[size]).round()
        shared[level] = shared[level].mask(is_rate, shared_count(missing, missing >= source.min_stays) / shared[size])
    is_drifted = rows["drifted"].eq(True).fillna(False).astype(bool)
    # Where missingness has drifted, a hidden count is taken as 5, so that a feed which stopped still shows.
    training, current = (shared[level].fillna(STEP / shared[size]) for level, size in levels.items())
    shared["value"] = shared["value"].mask(
        is_rate, (current - training).where(shared[[*levels]].notna().all(axis=1) | is_drifted)
    )
    shared["note"] = shared["note"].mask(shared["value"].isna() & rows["value"].notna(), SUPPRESSED)
    return shared.assign(drifted=rows["drifted"].where(rows["n_fewer"] >= source.min_stays))


def drift_bins(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = Columns("scope kind name bin level", "n_training n_stays", medians="value_above value_up_to")(rows, source)
    wholes = rows.groupby(["scope", "kind", "name"])[["n_training", "n_stays"]].transform("sum")
    shared = hide_revealing_zeros(shared, wholes, source)
    for share, size in (("training_share", "n_training"), ("share", "n_stays")):
        shared[share] = shared[size] / rounded(wholes[size])
    return shared


def period_metrics(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    # Listing a period with few stays would reveal when they were admitted.
    rows = rows[rows["n_stays"] >= source.min_stays]
    return metrics("period_metrics", "scorer validation period period_start", rows, source)


RULES: dict[str, Rule] = {
    "training_distributions": Columns("kind name", "n_observed n_missing", medians="median"),
    "drift": drift,
    "drift_bins": drift_bins,
    "period_metrics": period_metrics,
}
