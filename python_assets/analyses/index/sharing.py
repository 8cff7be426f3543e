"""The shareable form of the index's tables."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from sepsimart.python_assets.analyses.index.taxonomy import MIN_STABLE_STAYS, taxonomy_tier
from sepsimart.python_assets.stats.bins import rank_bins
from sepsimart.python_assets.suppression.columns import WITH_EVENTS, Columns, Rule, about_variable, three_digits
from sepsimart.python_assets.suppression.counts import Group
from sepsimart.python_assets.suppression.pooling import pool_bins, share_pooled
from sepsimart.python_assets.suppression.source import Source


def index_stays(source: Source) -> pd.DataFrame:
    stays = source.with_outcomes("index_validation", "bei, energy_tier, tipping_marker as marker")
    is_scored = stays["bei"].notna()
    stays.loc[is_scored, "quintile"] = rank_bins(rankdata(stays.loc[is_scored, "bei"]), 5) + 1
    return stays


def recount_strata(rows: pd.DataFrame, stays: pd.DataFrame, key: str) -> pd.DataFrame:
    """Event rates by `key`, counted afresh from the stays, so that the limit is on patients and rates are weighted."""
    everyone = Group.of(stays)
    if not everyone.is_enough:  # the empty strata would tell where those few are
        return rows[[key]].assign(**everyone.outcomes(), ratio_to_cohort=np.nan)
    members = [(stays[key].isna() if pd.isna(name) else stays[key] == name).to_numpy() for name in rows[key]]
    shared = rows[[key]].join(pd.DataFrame([everyone.take(among).outcomes() for among in members], rows.index))
    return shared.assign(ratio_to_cohort=shared["event_rate"] / everyone.outcomes()["event_rate"])


def by_index(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = recount_strata(rows, source.once(index_stays), "quintile" if "quintile" in rows else "energy_tier")
    return shared.assign(mean_bei=np.where(shared["n_stays"] > 0, three_digits(rows["mean_bei"]), np.nan))


def tipping_taxonomy(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = recount_strata(rows, source.once(index_stays), "marker")
    return shared.assign(tier=shared["event_rate"].map(taxonomy_tier), is_stable=shared["n_stays"] >= MIN_STABLE_STAYS)


def with_marker(source: Source, marker: str) -> pd.DataFrame:
    """The index's stays, each with its `value` of the marker."""
    values = source.with_outcomes("marker_values", "value", marker=marker).set_index("stay")["value"]
    return source.once(index_stays).join(values, on="stay")


def marker_weights(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """The weights are shared almost in full: each depends on every marker, so no count can be worked out from it."""
    signals = {"information_gain_bits mutual_information_nats": 3, "spearman_rho": 2}
    # The statistics of a yes-or-no marker would reveal its four counts.
    rows.loc[about_variable(rows, "is_binary", source), " ".join(signals).split()] = np.nan
    shared = Columns("marker equal_weight is_logged note", "n_observed", signals)(rows, source)
    agrees = rows["direction_agrees"].where(shared["n_observed"].notna())
    return shared.assign(weight=rows["weight"].round(6), direction_agrees=agrees)


def shaped_curves(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    pooled = pool_bins(rows.assign(level=None), ["marker"], "knot", ["value"], {}, source)
    for marker, part in pooled.groupby("marker"):
        own = rows[rows["marker"] == marker].sort_values("knot")
        pooled.loc[part.index, "contribution"] = np.interp(part["value"], own["value"], own["contribution"])
    return share_pooled(pooled, source, Columns("marker knot", "n_stays", {"contribution": 3}, medians="value"))


RULES: dict[str, Rule] = {
    "outcome_by_quintile": by_index,
    "outcome_by_tier": by_index,
    "tipping_taxonomy": tipping_taxonomy,
    "tipping_test": Columns("n_permutations note", WITH_EVENTS, p_values="p_value"),
    "marker_weights": marker_weights,
    "energy_tiers": Columns("energy_tier", medians="bei_above bei_up_to"),
    "shaped_model": Columns("", decimals={"effective_parameters": 1}),
    "shaped_markers": Columns("marker note", "n_observed", {"importance": 3}),
    "shaped_curves": shaped_curves,
}
