"""Event rates by stratum, counted afresh from the stays, so that the limit is on patients and rates are weighted."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from sepsimart.python_assets.analyses.baselines.cut_points import band_of
from sepsimart.python_assets.analyses.index.taxonomy import MIN_STABLE_STAYS, taxonomy_tier
from sepsimart.python_assets.stats.bins import rank_bins
from sepsimart.python_assets.suppression.columns import Columns, readings
from sepsimart.python_assets.suppression.counts import Group
from sepsimart.python_assets.suppression.source import Source


def index_stays(source: Source) -> pd.DataFrame:
    stays = source.judged("index_validation", "bei, energy_tier, tipping_marker as marker")
    is_scored = stays["bei"].notna()
    stays.loc[is_scored, "quintile"] = rank_bins(rankdata(stays.loc[is_scored, "bei"]), 5) + 1
    return stays


def _recounted(rows: pd.DataFrame, stays: pd.DataFrame, key: str) -> pd.DataFrame:
    everyone = Group.of(stays)
    if not everyone.is_enough:  # the empty strata would tell where those few are
        return rows[[key]].assign(**everyone.outcomes(), ratio_to_cohort=np.nan)
    members = [(stays[key].isna() if pd.isna(name) else stays[key] == name).to_numpy() for name in rows[key]]
    shared = rows[[key]].join(pd.DataFrame([everyone.take(among).outcomes() for among in members], rows.index))
    return shared.assign(ratio_to_cohort=shared["event_rate"] / everyone.outcomes()["event_rate"])


def by_index(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = _recounted(rows, source.once(index_stays), "quintile" if "quintile" in rows else "energy_tier")
    return shared.assign(mean_bei=np.where(shared["n_stays"] > 0, readings(rows["mean_bei"]), np.nan))


def tipping_taxonomy(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    shared = _recounted(rows, source.once(index_stays), "marker")
    return shared.assign(tier=shared["event_rate"].map(taxonomy_tier), is_stable=shared["n_stays"] >= MIN_STABLE_STAYS)


def _with_values(source: Source, marker: str) -> pd.DataFrame:
    values = source.judged("marker_values", "value", marker=marker).set_index("stay")["value"]
    return source.once(index_stays).join(values, on="stay")


def cut_point_bands(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    parts = []
    for marker, bands in rows.groupby("marker"):
        stays = _with_values(source, str(marker)).dropna(subset="value")
        band = band_of(stays["value"].to_numpy(), sorted(bands["value_up_to"].dropna())) + 1
        parts.append(_recounted(bands, stays.assign(band=band), "band"))
    return rows[["marker", "label", "value_above", "value_up_to"]].join(pd.concat(parts))


def cut_point_aurocs(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A cut's AUROC is a function of its bands' four counts, so it needs them all, and gets two decimals."""
    bands = cut_point_bands(source.read("cut_point_bands"), source)
    is_counted = ~rows["marker"].isin(bands.loc[bands["n_events"].isna(), "marker"])
    rows.loc[~is_counted, ["auroc", "ci_low", "ci_high", "p_value"]] = np.nan
    rule = Columns(
        "marker cut_point bad_side", "n_stays n_events", {"auroc ci_low ci_high": 2}, "marker_auroc", "p_value"
    )
    return rule(rows, source)


def missingness_groups(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rows, parts = rows[rows["scope"] == "all"], []
    for marker, groups in rows.groupby("marker"):
        stays = _with_values(source, str(marker))
        parts.append(_recounted(groups, stays.assign(is_missing=stays["value"].isna()), "is_missing"))
    rule = Columns("scope", "n_stays", readings="bei_median", quartiles="bei_lower_quartile bei_upper_quartile")
    # Without the marker's name, since these are quantiles of the index.
    spread = rule(rows.drop(columns="marker"), source).drop(columns="n_stays")
    return rows[["marker"]].join([spread, pd.concat(parts)])
