"""Charts of how the stays are spread."""

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.charts.axes import value_axis
from sepsimart.python_assets.display.charts.style import HALF_WIDTH, INK, Chart, Colours, among, colour_by


def histogram(
    bins: pd.DataFrame, title: str, colours: Colours, marks: pd.DataFrame, stay: float | None, axis_format: str = ".6~g"
) -> Chart:
    """Stacked counts from `low` to `high`. `marks` names cut points, with `x` and `label`."""
    x = alt.X(
        "low:Q", title=title, bin="binned", scale=alt.Scale(zero=False), axis=alt.Axis(format=axis_format, tickCount=8)
    )
    counts = (
        alt.Chart(bins)
        .mark_bar(opacity=0.75)
        .encode(
            x,
            alt.Y("n_stays:Q", title="Stays", stack="zero", axis=alt.Axis(tickCount=3, tickMinStep=1)),
            x2="high:Q",
            color=colour_by("series", among(bins["series"], colours), columns=3),
        )
    )
    layers, cuts = [counts], alt.Chart(marks).encode(x="x:Q")
    if len(marks):
        layers += [
            cuts.transform_filter("datum.is_cut").mark_rule(color=INK, strokeDash=[4, 3]),
            cuts.transform_filter("!datum.is_cut").mark_text(dy=-8).encode(y=alt.value(0), text="label:N"),
        ]
    if stay is not None:
        here = alt.Chart({"values": [{"x": stay}]}).encode(x="x:Q")
        layers += [
            here.mark_rule(color=INK, strokeWidth=3).encode(y=alt.value(-20), y2=alt.value("height")),
            here.mark_text(text="This stay", dy=-28, fontWeight="bold").encode(y=alt.value(0)),
        ]
    return alt.LayerChart(layer=layers, width=720, height=130)


def scatter(points: pd.DataFrame, x_title: str, y_title: str, colours: Colours) -> Chart | None:
    if points.empty:
        return None
    present = among(points["series"], colours)
    dots: alt.Chart = (
        alt.Chart(points[["series", "x", "y"]], width=HALF_WIDTH, height=320)
        .mark_point(size=30)
        .encode(
            alt.X("x:Q", **value_axis(points["x"], x_title)),
            alt.Y("y:Q", **value_axis(points["y"], y_title)),
            color=colour_by("series", present, columns=3),
            shape=alt.Shape("series:N", scale=alt.Scale(domain=list(present)), title=None),
        )
    )
    return dots
