"""Rules for the tables that describe fitted models."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.sharing.cells import MIN_COUNT, is_small, pools
from sepsimart.python_assets.sharing.sheet import Rule, Sharing, Sheet

MIN_FOR_DECILES = 100


def by_level(columns: str) -> Rule:
    """The rule for coefficients: those of rare levels are left out."""

    def rule(sheet: Sheet, sharing: Sharing) -> None:
        sheet.replace(sheet.rows[sharing.is_common_level(sheet.rows["predictor"], sheet.rows["level"])])
        sheet.show(f"predictor level {columns}")

    return rule


def by_marker(columns: str, statistics: str) -> Rule:
    """The rule for statistics of each marker's observed training values."""

    def rule(sheet: Sheet, sharing: Sharing) -> None:
        is_enough = ~is_small(sheet.rows["n_observed"])
        sheet.show(columns)
        sheet.show("n_observed", sharing.ledger.shows_sizes(sheet.rows["n_observed"]))
        sheet.show_rounded(statistics, is_enough)
        sheet.show_note(is_enough)

    return rule


def sample_sizes(sheet: Sheet, sharing: Sharing) -> None:
    sheet.show("scorer n_parameters is_sufficient note")
    is_counted = sheet.show_counts(sharing.ledger)
    # Each of these follows from the event rate.
    sheet.show("events_per_parameter assumed_cox_snell_r2 required_for_shrinkage", is_counted)
    sheet.show("required_for_optimism required_for_event_rate required_stays", is_counted)


def model_importance(sheet: Sheet, sharing: Sharing) -> None:
    sheet.show("scorer predictor importance_rank")
    sheet.show_rounded("importance", sheet.rows["n_stays"] >= MIN_COUNT)
    sheet.show("n_stays", sharing.ledger.shows_sizes(sheet.rows["n_stays"]))


def shaped_curves(sheet: Sheet, sharing: Sharing) -> None:
    knots = sheet.rows.assign(level=None)
    pooled = _pooled(knots, ["marker"], "knot", ["value"], {})
    for marker, part in pooled.groupby("marker"):
        own = knots[knots["marker"] == marker].sort_values("knot")
        pooled.loc[part.index, "contribution"] = np.interp(part["value"], own["value"], own["contribution"])
    sheet.replace(pooled)
    sheet.show("marker knot")
    sheet.show_rounded("value contribution")


def ebm_effects(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows[sharing.is_common_level(sheet.rows["predictor"], sheet.rows["level"])]
    # The open ends stay open.
    rows = rows.fillna({"value_from": -np.inf, "value_below": np.inf})
    ends = {"value_from": "min", "value_below": "max"}
    pooled = _pooled(rows, ["scorer", "predictor"], "bin", ["contribution", "contribution_sd"], ends)
    pooled[list(ends)] = pooled[list(ends)].mask(np.isinf)
    sheet.replace(pooled)
    sheet.show("scorer predictor bin level")
    sheet.show_rounded("value_from value_below contribution contribution_sd")


def model_dependence(sheet: Sheet, sharing: Sharing) -> None:
    rows = sheet.rows[sharing.is_common_level(sheet.rows["predictor"], sheet.rows["level"])]
    spread = {"contribution_p10": "min", "contribution_p90": "max"}
    pooled = _pooled(rows, ["scorer", "predictor"], "band", ["mean_value", "mean_contribution"], spread)
    sheet.replace(pooled)
    sheet.show("scorer predictor band level")
    sheet.show_rounded("mean_value mean_contribution")
    sheet.show_rounded(" ".join(spread), (pooled["n_stays"] >= MIN_FOR_DECILES) & (pooled["n_pooled"] == 1))


def _pooled(rows: pd.DataFrame, keys: list[str], order: str, means: list[str], ends: dict[str, str]) -> pd.DataFrame:
    """Joins neighbouring bins of a number until each has enough stays. A level with too few is left out."""
    rows = rows.sort_values([*keys, order])
    numbers = rows.groupby(keys)["n_stays"].transform(pools)
    levels = rows[order].astype(float).where(rows["n_stays"] >= MIN_COUNT, 0)
    rows = rows.assign(**{order: numbers.where(rows["level"].isna(), levels)}, n_pooled=1)
    rows[means] = rows[means].mul(rows["n_stays"], axis=0)
    groups = rows[rows[order] > 0].groupby([*keys, order])
    pooled = groups[[*means, "n_stays", "n_pooled"]].sum(min_count=1).join(groups.agg({"level": "first", **ends}))
    pooled[means] = pooled[means].div(pooled["n_stays"], axis=0)
    return pooled.reset_index()
