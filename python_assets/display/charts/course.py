"""A stay's risk, its index and its markers, above one another on one axis of time."""

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.charts.style import BLUE, INK, VERMILION, Chart, guide

_WIDTH, _LEAST_LOG_ODDS = 820, 0.25


def course(
    risk: pd.DataFrame, threshold: float, index: pd.DataFrame, terms: pd.DataFrame, readings: pd.DataFrame
) -> Chart:
    """`risk` has `hour` and `value`, and `index` also `tipping`.

    There is a row for each `panel` of `terms`, with its `contribution` at each `hour` behind its `readings`.
    """
    span = alt.Scale(domain=[float(min([0, *readings["hour"]])), float(risk["hour"].max())], nice=False)
    x = alt.X("hour:Q", scale=span, title=None, axis=alt.Axis(tickMinStep=1, tickCount=10, format="d", grid=False))
    limit = max(float(terms["contribution"].abs().max()), _LEAST_LOG_ODDS)
    shade = alt.Color(
        "contribution:Q",
        scale=alt.Scale(domain=[-limit, 0, limit], range=["#56A9DC", "white", "#EE8F4A"], interpolate="rgb"),
        legend=alt.Legend(title="What it adds to the log-odds", orient="top", format="+.1f", gradientLength=220),
    )
    rows = [_risk(risk, threshold, x), *([_index(index, x)] if len(index) else [])]
    for panel, own in terms.groupby("panel", sort=False):
        rows.append(_marker(str(panel), own, readings[readings["panel"] == panel], x, shade))
    chart: Chart = alt.vconcat(*rows, spacing=6)
    return chart


def _row(title: str, height: int, *layers: alt.Chart) -> alt.LayerChart:
    heading = alt.Title(title, fontSize=12, anchor="start", frame="group", offset=2)
    return alt.LayerChart(layer=list(layers), title=heading, width=_WIDTH, height=height)


def _y(**axis: object) -> alt.Y:
    scale = alt.Scale(zero=False, nice=False, padding=6)
    return alt.Y("value:Q", title=None, scale=scale, axis=alt.Axis.from_dict({"tickCount": 3, "minExtent": 40} | axis))


def _risk(risk: pd.DataFrame, threshold: float, x: alt.X) -> alt.LayerChart:
    y = _y(format=".1~%", tickCount=4).scale(zero=True)
    tooltip = [alt.Tooltip("hour:Q"), alt.Tooltip("value:Q", title="risk", format=".1%")]
    base = alt.Chart(risk[["hour", "value"]]).encode(x, y, tooltip=tooltip)
    limit = [guide(y=alt.datum(threshold))] if pd.notna(threshold) else []
    marks = base.mark_line(color=VERMILION, strokeWidth=2.5), base.mark_circle(color=VERMILION, size=20, opacity=1)
    return _row("Risk from the course score", 150, *limit, *marks)


def _index(index: pd.DataFrame, x: alt.X) -> alt.LayerChart:
    """The tipping marker is named where it takes over, if it then holds for long enough to leave room for its name."""
    spell = index["tipping"].ne(index["tipping"].shift()).cumsum()
    hours = index.groupby(spell)["hour"]
    is_named = ~spell.duplicated() & (hours.transform("max") - index["hour"] >= index["hour"].max() / 8)
    y = _y(format=".2~f").scale(zero=False, nice=False, padding=18)
    base = alt.Chart(index[["hour", "value", "tipping"]].assign(is_named=is_named)).encode(x, y)
    tooltip = ["hour:Q", alt.Tooltip("value:Q", title="index", format=".3f"), "tipping:N"]
    names = base.transform_filter("datum.is_named").mark_text(align="left", dx=3, dy=-9, limit=150)
    dots = base.mark_circle(color=BLUE, size=20, opacity=1).encode(tooltip=tooltip)
    title = (
        f"Biological Energy Index (lower is worse). Tipping marker at the end: {index['tipping'].iloc[-1] or 'none'}"
    )
    return _row(title, 90, base.mark_line(color=BLUE), dots, names.encode(text="tipping:N"))


def _marker(name: str, terms: pd.DataFrame, readings: pd.DataFrame, x: alt.X, shade: alt.Color) -> alt.LayerChart:
    tooltip = ["hour:Q", alt.Tooltip("contribution:Q", format="+.2f")]
    cells = alt.Chart(terms[["hour", "contribution"]].assign(start=terms["hour"] - 1)).mark_rect()
    background = cells.encode(x, x2="start:Q", color=shade, tooltip=tooltip)
    base = alt.Chart(readings[["hour", "value"]]).encode(x, _y(format=",.4~r", grid=False))
    dots = base.mark_circle(color=INK, size=22, opacity=1).encode(tooltip=["hour:Q", "value:Q"])
    return _row(name, 44, background, base.mark_line(color=INK, strokeWidth=1), dots)
