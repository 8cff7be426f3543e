"""The tables that describe fitted models."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.evaluation.sample_size import ASSUMED_NAGELKERKE_R2, max_cox_snell_r2, riley_size
from sepsimart.python_assets.suppression.columns import Columns, about_variable
from sepsimart.python_assets.suppression.counts import FLAG
from sepsimart.python_assets.suppression.source import Source

MIN_FOR_DECILES = 100


def marker_weights(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A weight blends three statistics with those of every other marker, so no table of counts determines it."""
    signals = {"information_gain_bits mutual_information_nats": 3, "spearman_rho": 2}
    # Those of a yes-or-no marker are functions of four counts.
    rows.loc[about_variable(rows, "is_binary", source), " ".join(signals).split()] = np.nan
    shared = Columns("marker equal_weight is_logged note", "n_observed", signals)(rows, source)
    agrees = rows["direction_agrees"].where(shared["n_observed"].notna())
    return shared.assign(weight=rows["weight"].round(6), direction_agrees=agrees)


def sample_sizes(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Riley's criteria are functions of the event rate, and so are worked out again from the rounded counts."""
    shared = Columns("scorer note", "n_stays n_events", {"n_parameters": 1})(rows, source)
    events, others = (
        rows["n_events"] * source.mean_weights[1],
        (rows["n_stays"] - rows["n_events"]) * source.mean_weights[0],
    )
    rates = source.weighted_rate(rows["n_events"], events / (events + others))
    is_sized = (
        rates.notna() & rows["required_stays"].notna() & shared["n_events"].notna() & (shared["n_parameters"] > 0)
    )
    for at, event_rate in zip(rows.index[is_sized], rates[is_sized], strict=True):
        r2 = ASSUMED_NAGELKERKE_R2 * max_cox_snell_r2(event_rate)
        size = riley_size(r2, shared["n_parameters"][at], event_rate)
        shared.loc[[at], [*size._fields, "required_stays", "assumed_cox_snell_r2"]] = [*size, max(size), r2]
    return shared.assign(
        events_per_parameter=shared["n_events"] / shared["n_parameters"].replace(0, np.nan),
        is_sufficient=rows["is_sufficient"],
    )


def shaped_curves(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    pooled = _pooled(rows.assign(level=None), ["marker"], "knot", ["value"], {}, source)
    for marker, part in pooled.groupby("marker"):
        own = rows[rows["marker"] == marker].sort_values("knot")
        pooled.loc[part.index, "contribution"] = np.interp(part["value"], own["value"], own["contribution"])
    return _finished(pooled, source, Columns("marker knot", "n_stays", {"contribution": 3}, readings="value"))


def ebm_effects(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    # The open ends stay open.
    rows = source.without_rare_levels(rows, "predictor").fillna({"value_from": -np.inf, "value_below": np.inf})
    ends, effects = {"value_from": "min", "value_below": "max"}, "contribution contribution_sd"
    pooled = _pooled(rows, ["scorer", "predictor"], "bin", effects.split(), ends, source)
    pooled[list(ends)] = pooled[list(ends)].mask(np.isinf)
    rule = Columns("scorer predictor bin level", "n_stays", {effects: 3}, readings=" ".join(ends))
    return _finished(pooled, source, rule)


def model_dependence(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rows = source.without_rare_levels(rows, "predictor")
    spread = {"contribution_p10": "min", "contribution_p90": "max"}
    pooled = _pooled(rows, ["scorer", "predictor"], "band", ["mean_value", "mean_contribution"], spread, source)
    pooled.loc[(pooled["n_stays"] < MIN_FOR_DECILES) | (pooled["n_pooled"] > 1), list(spread)] = np.nan
    effects = {" ".join(["mean_contribution", *spread]): 3}
    return _finished(pooled, source, Columns("scorer predictor band level", "n_stays", effects, readings="mean_value"))


def _finished(pooled: pd.DataFrame, source: Source, rule: Columns) -> pd.DataFrame:
    return rule(pooled, source).assign(**{FLAG: pooled["n_pooled"] > 1}) if len(pooled) else pooled


def _pooled(
    rows: pd.DataFrame, keys: list[str], order: str, means: list[str], ends: dict[str, str], source: Source
) -> pd.DataFrame:
    """Joins neighbouring bins of a number until each has enough stays. A level with too few is left out."""
    rows = rows.sort_values([*keys, order])
    numbers = rows.groupby(keys)["n_stays"].transform(_pool_numbers, source.limit)
    levels = rows[order].astype(float).where(rows["n_stays"] >= source.limit, 0)
    rows = rows.assign(**{order: numbers.where(rows["level"].isna(), levels)}, n_pooled=1)
    rows[means] = rows[means].mul(rows["n_stays"], axis=0)
    groups = rows[rows[order] > 0].groupby([*keys, order])
    pooled = groups[[*means, "n_stays", "n_pooled"]].sum(min_count=1).join(groups.agg({"level": "first", **ends}))
    pooled[means] = pooled[means].div(pooled["n_stays"], axis=0)
    return pooled.reset_index()


def _pool_numbers(counts: Iterable[float], limit: int) -> list[int]:
    """From 1; all 0 where there are too few stays for one pool."""
    numbers, pool, filled = [], 1, 0.0
    for count in counts:
        numbers.append(pool)
        filled += count
        if filled >= limit:
            pool, filled = pool + 1, 0.0
    return [min(number, pool - 1) for number in numbers]
