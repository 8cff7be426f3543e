"""Charts with a labelled row for each thing. Their frames have `label`, `text` for the right margin, and `group`."""

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.charts.style import (
    BLUE,
    GREY,
    INK,
    ROW_HEIGHT,
    VERMILION,
    Chart,
    Colours,
    among,
    colour_by,
    guide,
)

RAISES, LOWERS, TOTAL = "Raises the risk", "Lowers the risk", "Start and result"
_SHAPES = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "triangle-left", "triangle-right")
_ROW = alt.Y("row:O", axis=None)
_TOOLTIP = [alt.Tooltip("label:N", title="Row"), alt.Tooltip("text:N", title="Value")]


def intervals(
    rows: pd.DataFrame,
    title: str,
    *,
    reference: float | None = None,
    colours: Colours | None = None,
    axis_format: str = ".6~g",
    is_ratio: bool = False,
    reach: float | None = None,
    width: int = 400,
) -> Chart | None:
    """A forest plot of `estimate`, `ci_low` and `ci_high`. A row without an estimate keeps its label and text.

    Such a row gets a pale bar from `at_least` to `at_most`, where it has those. The axis goes at least `reach` to
    either side of 0, so that a tiny effect looks tiny.
    """
    rows = rows.reindex(columns=rows.columns.union(["at_least", "at_most"]))
    if rows[["estimate", "at_least"]].isna().all(axis=None):
        return None
    base = _numbered(rows, "estimate", "ci_low", "ci_high", "at_least", "at_most")
    drawn = base.transform_filter("isValid(datum.estimate)")
    scale = alt.Scale(type="log", nice=False, padding=8) if is_ratio else alt.Scale(zero=False, nice=False, padding=8)
    if reach:
        scale.domain = _reaching(rows[["estimate", "ci_low", "ci_high"]], reach)
    axis = alt.Axis(title=title, format=axis_format, tickCount=6)
    colour = _colour(rows, colours)
    shape: alt.Shape | alt.ShapeValue = alt.ShapeValue("circle")
    if isinstance(colour, alt.Color) and colours:
        groups = among(rows["group"], colours)
        shapes = [_SHAPES[list(colours).index(group) % len(_SHAPES)] for group in groups]
        shape = alt.Shape("group:N", scale=alt.Scale(domain=list(groups), range=shapes), title=None)
    layers = [
        drawn.mark_rule(strokeWidth=2).encode(alt.X("ci_low:Q", scale=scale, axis=axis), x2="ci_high:Q", color=colour),
        drawn.mark_point(filled=True, size=80, opacity=1).encode(
            alt.X("estimate:Q", scale=scale, axis=axis), color=colour, shape=shape, tooltip=_TOOLTIP
        ),
    ]
    if rows["at_least"].notna().any():
        spans = base.transform_filter("isValid(datum.at_least)").mark_bar(size=10, color=GREY, opacity=0.3)
        layers.insert(0, spans.encode(alt.X("at_least:Q", scale=scale, axis=axis), x2="at_most:Q"))
    if reference is not None and pd.notna(reference):
        layers.insert(0, guide(x=alt.datum(float(reference))))
    return _with_margins(base, layers, len(rows), width)


def bars(
    rows: pd.DataFrame,
    title: str,
    *,
    colours: Colours | None = None,
    axis_format: str = ".6~g",
    reach: float | None = None,
    width: int = 400,
) -> Chart | None:
    """A bar for each `value`. `reach` is as in `intervals`."""
    if rows["value"].isna().all():
        return None
    base = _numbered(rows, "value")
    scale = alt.Scale(domain=_reaching(rows[["value"]], reach)) if reach else alt.Scale()
    bar = base.mark_bar(size=14).encode(
        alt.X("value:Q", title=title, scale=scale, axis=alt.Axis(format=axis_format, tickCount=5)),
        color=_colour(rows, colours),
        tooltip=_TOOLTIP,
    )
    return _with_margins(base, [bar], len(rows), width)


def waterfall(rows: pd.DataFrame, title: str) -> Chart:
    """Steps from `start` to `end`. The group TOTAL is a mark at `end`."""
    base = _numbered(rows, "start", "end")
    scale, axis = alt.Scale(zero=False, nice=False, padding=10), alt.Axis(title=title, tickCount=6)
    colour = colour_by("group", {RAISES: VERMILION, LOWERS: BLUE}, columns=3)
    steps = (
        base.transform_filter(alt.datum.group != TOTAL)
        .mark_bar(size=14)
        .encode(alt.X("start:Q", scale=scale, axis=axis), x2="end:Q", color=colour, tooltip=_TOOLTIP)
    )
    totals = (
        base.transform_filter(alt.datum.group == TOTAL)
        .mark_point(shape="diamond", filled=True, size=140, color=GREY, opacity=1)
        .encode(alt.X("end:Q", scale=scale, axis=axis))
    )
    return _with_margins(base, [guide(x=alt.datum(float(rows["end"].iloc[0]))), steps, totals], len(rows), 480)


def beeswarm(points: pd.DataFrame) -> Chart | None:
    """A dot for each `contribution`, in the row of its `label`, coloured by the `rank` of its value from 0 to 1."""
    if points.empty:
        return None
    # Dots with nearly the same contribution pile up on alternate sides of their row.
    slot = pd.cut(points["contribution"], 90, labels=False)
    place = points.groupby([points["label"], slot]).cumcount()
    height = (place + 1) // 2 * (place % 2 * 2 - 1)
    offset = height / height.abs().groupby(points["label"]).transform("max").clip(lower=6)
    labels = list(points["label"].unique())
    colour = alt.Color(
        "rank:Q",
        scale=alt.Scale(domain=[0, 0.5, 1], range=[BLUE, "#C9CED6", VERMILION], interpolate="rgb"),
        legend=alt.Legend(title="The input's value", values=[0, 1], labelExpr="datum.value ? 'high' : 'low'"),
    )
    dots = (
        alt.Chart(points.assign(offset=offset)[["label", "contribution", "rank", "offset", "value"]])
        .mark_circle(size=16, opacity=0.8)
        .encode(
            alt.X("contribution:Q", title="Contribution (log-odds)", axis=alt.Axis(tickCount=8)),
            alt.Y(
                "label:N",
                scale=alt.Scale(domain=labels),
                axis=alt.Axis(title=None, labelLimit=240, ticks=False, labelPadding=8),
            ),
            alt.YOffset("offset:Q", scale=alt.Scale(domain=[-1.15, 1.15])),
            tooltip=["label:N", "value:N", alt.Tooltip("contribution:Q", format="+.3f")],
        )
    )
    crosses = dots.mark_point(shape="cross", filled=True, size=30, color=INK)
    unranked = crosses.transform_filter("!isValid(datum.rank)")
    return alt.LayerChart(
        layer=[guide(x=alt.datum(0)), unranked, dots.encode(color=colour)], width=600, height=36 * len(labels)
    )


def _reaching(values: pd.DataFrame, reach: float) -> list[float]:
    ends = values.astype(float)
    return [min(ends.min().min(), -reach), max(ends.max().max(), reach)]


def _numbered(rows: pd.DataFrame, *numbers: str) -> alt.Chart:
    """A chart with a row for each of `rows`. They are placed by number, since two can have the same label."""
    shown = rows.filter(["label", "text", "group"]).assign(row=range(len(rows)))
    shown[list(numbers)] = rows[list(numbers)].astype(float)
    return alt.Chart(shown).encode(_ROW)


def _colour(rows: pd.DataFrame, colours: Colours | None) -> alt.Color | alt.ColorValue:
    """Colour by group, or plain blue without groups: an empty legend would give the chart an infinite size."""
    groups = among(rows["group"], colours) if colours else None
    return colour_by("group", groups, columns=3) if groups else alt.ColorValue(BLUE)


def _with_margins(base: alt.Chart, layers: list[alt.Chart], n_rows: int, width: int) -> Chart:
    labels = base.mark_text(align="right", dx=-10, limit=300).encode(x=alt.value(0), text="label:N", tooltip=_TOOLTIP)
    texts = base.mark_text(align="left", dx=10, limit=380).encode(x=alt.value("width"), text="text:N")
    # The labels come first, so that they order the rows, the undrawn ones too.
    return alt.LayerChart(layer=[labels, *layers, texts], width=width, height=ROW_HEIGHT * n_rows)
