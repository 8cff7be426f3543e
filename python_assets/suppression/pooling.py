"""Joins the small bins of a fitted curve to their neighbours."""

from collections.abc import Iterable

import pandas as pd

from sepsimart.python_assets.suppression.columns import Columns
from sepsimart.python_assets.suppression.counts import FLAG
from sepsimart.python_assets.suppression.source import Source


def pool_bins(
    rows: pd.DataFrame, keys: list[str], order: str, means: list[str], ends: dict[str, str], source: Source
) -> pd.DataFrame:
    """Joins neighbouring bins of a number until each has enough stays. A level with too few is left out."""
    rows = rows.sort_values([*keys, order])
    numbers = rows.groupby(keys)["n_stays"].transform(_pool_numbers, source.min_stays)
    levels = rows[order].astype(float).where(rows["n_stays"] >= source.min_stays, 0)
    rows = rows.assign(**{order: numbers.where(rows["level"].isna(), levels)}, n_pooled=1)
    rows[means] = rows[means].mul(rows["n_stays"], axis=0)
    groups = rows[rows[order] > 0].groupby([*keys, order])
    pooled = groups[[*means, "n_stays", "n_pooled"]].sum(min_count=1).join(groups.agg({"level": "first", **ends}))
    pooled[means] = pooled[means].div(pooled["n_stays"], axis=0)
    return pooled.reset_index()


def share_pooled(pooled: pd.DataFrame, source: Source, rule: Columns) -> pd.DataFrame:
    """Applies the rule to the result of `pool_bins`, and flags the bins that were joined."""
    return rule(pooled, source).assign(**{FLAG: pooled["n_pooled"] > 1}) if len(pooled) else pooled


def _pool_numbers(counts: Iterable[float], limit: int) -> list[int]:
    """Each bin's pool, numbered from 1. All are 0 where there are too few stays for one pool."""
    numbers, pool, filled = [], 1, 0.0
    for count in counts:
        numbers.append(pool)
        filled += count
        if filled >= limit:
            pool, filled = pool + 1, 0.0
    return [min(number, pool - 1) for number in numbers]
