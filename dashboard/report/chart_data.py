"""The numbers that a chart draws, as one table."""

from functools import reduce

import pandas as pd

from sepsimart.dashboard.report.print_style import views
from sepsimart.python_assets.display.blocks import Figure
from sepsimart.python_assets.display.charts.style import specification

_FOR_LAYOUT = ["row", "order", "place", "offset"]
# A line or a band can also span quartiles or an SD. The caption says which.
_ENDS = {"ci_low": "low", "ci_high": "high"}


def chart_data(figure: Figure) -> pd.DataFrame:
    """Its layers' rows, joined on the columns that they share. A column `x`, `y` or `value` takes its axis's title."""
    if figure.data is not None:
        return figure.data
    assert figure.chart is not None
    spec = specification(figure.chart)
    frames = (pd.DataFrame(rows).drop(columns=_FOR_LAYOUT, errors="ignore") for rows in spec["datasets"].values())
    layers = [rows.dropna(axis=1, how="all") for rows in frames if not rows.empty]
    rows = pd.concat(layers) if "concat" in spec else reduce(_joined, layers)
    if {"label", "group"} <= set(rows.columns):  # a chart names only the first of the rows that share a label
        rows["label"] = rows["label"].mask(rows["label"] == "").ffill()
    axes = [view.get("encoding", {}).get(name, {}) for view in views(spec) for name in ("x", "y")]
    titles = {axis["field"]: axis["title"] for axis in axes if axis.get("title") and "field" in axis}
    if "concat" in spec:
        titles["x"] = "value"  # each panel has its own variable
    if "is_stay" in rows and not rows["is_stay"].any():
        del rows["is_stay"]
    return rows.rename(columns=_ENDS | {name: titles.get(name, name) for name in ("x", "y", "value")})


def _joined(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    if first.columns.intersection(second.columns).empty:
        return pd.concat([first, second])
    return first.drop_duplicates().merge(second.drop_duplicates(), how="outer")
