"""Small charts side by side, one for each `panel`, in the frame's order."""

from collections.abc import Callable
from typing import Any

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.charts.axes import value_axis
from sepsimart.python_assets.display.charts.style import BLUE, GREY, Chart, Colours, among, colour_by

_WIDTH, _HEIGHT, _COLUMNS = 280, 210, 3
MAX_PANELS = 48


def leading(points: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The first panels of a frame that is in order of importance, and a sentence for the caption if there are more."""
    names = points.dropna(subset=["x", "y"])["panel"].unique()
    if len(names) <= MAX_PANELS:
        return points, ""
    sentence = f" Only the {MAX_PANELS} most important of {len(names):,} are drawn; the warehouse has them all."
    return points[points["panel"].isin(names[:MAX_PANELS])], sentence


def effects(points: pd.DataFrame, *, is_stepped: bool = False, stays: pd.DataFrame | None = None) -> Chart | None:
    """What a value `x` adds (`y`), with a band from `low` to `high`. `stays` adds a dot and a rug mark for each."""
    points = points.dropna(subset=["x", "y"])
    points = points[points.duplicated("panel", keep=False)]  # a single point would leave its panel blank
    if points.empty:
        return None
    data = points.reindex(columns=["panel", "x", "y", "low", "high"]).assign(is_stay=False)
    if stays is not None:
        data = pd.concat(
            [data, stays.loc[stays["panel"].isin(data["panel"]), ["panel", "x", "y"]].assign(is_stay=True)]
        )
    # One scale for all, so that a steep curve means a strong effect.
    heights = data[["y", "low", "high"]].astype(float)
    scale = alt.Scale(domain=[min(heights.min().min(), 0), max(heights.max().max(), 0)], nice=True)
    y, low = (alt.Y(f"{field}:Q", title="Log-odds", scale=scale, axis=alt.Axis(tickCount=5)) for field in ("y", "low"))
    curve, dots = alt.Chart().transform_filter("!datum.is_stay"), alt.Chart().transform_filter("datum.is_stay")
    joined: Any = "step-after" if is_stepped else "linear"
    layers = [curve.mark_line(color=BLUE, interpolate=joined).encode(y)]
    if data["low"].notna().any():
        layers.insert(0, curve.mark_area(color=BLUE, opacity=0.18, interpolate=joined).encode(low, y2="high:Q"))
    if stays is not None:
        layers[:0] = [
            dots.mark_circle(size=12, color=GREY, opacity=0.4).encode(y),
            dots.mark_tick(color=GREY, opacity=0.4, size=8, orient="vertical").encode(y=alt.value("height")),
        ]
    zero = alt.Chart().transform_aggregate(n="count()").mark_rule(color=GREY, strokeDash=[4, 3]).encode(y=alt.datum(0))

    def layers_of(rows: pd.DataFrame) -> list[Any]:
        x = alt.X("x:Q", **value_axis(rows.loc[~rows["is_stay"], "x"]))
        return [zero, alt.LayerChart(layer=layers).encode(x)]

    return _panels(data, layers_of)


def changes(points: pd.DataFrame, colours: Colours) -> Chart | None:
    """The median `y` of each `series` at each `time`, with its quartiles `low` and `high`."""
    points = points.dropna(subset="y")
    if points.empty:
        return None
    present = among(points["series"], colours)
    times = alt.Scale(domain=list(points["time"].unique()), paddingInner=0.8, paddingOuter=0.3)
    base = alt.Chart().encode(
        alt.X("time:N", title=None, scale=times, axis=alt.Axis(labelAngle=0)),
        alt.XOffset("series:N", scale=alt.Scale(domain=list(present))),
        color=colour_by("series", present),
    )
    y = alt.Y("y:Q", title=None, axis=alt.Axis(tickCount=4))
    shape = alt.Shape("series:N", scale=alt.Scale(domain=list(present)), title=None)
    layers = [
        base.mark_rule(opacity=0.6).encode(alt.Y("low:Q", title=None), y2="high:Q"),
        base.mark_line().encode(y),
        base.mark_point(filled=True, size=50, opacity=1).encode(y, shape=shape),
    ]
    return _panels(points[["panel", "series", "time", "y", "low", "high"]], lambda rows: layers)


def _panels(data: pd.DataFrame, layers_of: Callable[[pd.DataFrame], list[Any]]) -> alt.ConcatChart:
    """Separate charts, since the panels of a facet cannot differ in the kind of their scale."""
    panels = [
        alt.LayerChart(
            data=rows, layer=layers_of(rows), title=alt.Title(str(name), fontSize=13), width=_WIDTH, height=_HEIGHT
        )
        for name, rows in data.groupby("panel", sort=False)
    ]
    return alt.ConcatChart(concat=panels, columns=_COLUMNS)
