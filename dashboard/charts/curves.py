"""Charts with a line for each `series`."""

from typing import Any, TypeVar

import altair as alt
import pandas as pd

from sepsimart.dashboard.charts.style import (
    DASHES,
    GREY,
    HALF_WIDTH,
    INK,
    PALE,
    PALETTE,
    ROW_HEIGHT,
    Chart,
    Colours,
    among,
    colour_by,
    guide,
)

Channel = TypeVar("Channel", alt.X, alt.Y)

_HEIGHT = 320
_TREAT_ALL, _TREAT_NONE = "Alert for every stay", "No alerts"


def roc(points: pd.DataFrame, colours: Colours) -> Chart | None:
    points = points.dropna(subset=["false_positive_rate", "sensitivity"])
    if points.empty:
        return None
    x, y = _share(alt.X, "false_positive_rate", "1 − specificity"), _share(alt.Y, "sensitivity", "Sensitivity")
    return _layers(_diagonal(1), _lines(points, colours, x, y))


def precision_recall(points: pd.DataFrame, colours: Colours, event_rate: float) -> Chart | None:
    points = points.dropna(subset=["sensitivity", "ppv"])
    if points.empty:
        return None
    x, y = _share(alt.X, "sensitivity", "Sensitivity (recall)"), _share(alt.Y, "ppv", "PPV (precision)")
    chance = [guide(y=alt.datum(event_rate))] if pd.notna(event_rate) else []
    return _layers(*chance, _lines(points, colours, x, y))


def calibration(bins: pd.DataFrame, colours: Colours) -> Chart | None:
    bins = bins.dropna(subset=["mean_probability", "event_rate"])
    if bins.empty:
        return None
    top = min(1.0, float(bins[["mean_probability", "event_rate", "ci_high"]].max().max()) * 1.05)
    x = _share(alt.X, "mean_probability", "Predicted event rate", top)
    y = _share(alt.Y, "event_rate", "Observed event rate", top)
    base = alt.Chart(bins[["series", "mean_probability", "event_rate", "ci_low", "ci_high"]]).encode(
        x, color=_tint(bins, colours)
    )
    return _layers(
        _diagonal(top),
        base.mark_rule(opacity=0.35).encode(_share(alt.Y, "ci_low", "Observed event rate", top), y2="ci_high:Q"),
        _lines(bins, colours, x, y),
        base.mark_circle(size=36, opacity=1).encode(y),
    )


def decision(points: pd.DataFrame, colours: Colours, *, treat_all: bool = True) -> Chart | None:
    """Treat-all is drawn for the stays of the first series."""
    points = points.dropna(subset="net_benefit")
    if points.empty:
        return None
    first = points[points["series"] == points["series"].iloc[0]]
    lines = pd.concat(
        [
            points,
            first.assign(series=_TREAT_ALL, net_benefit=first["net_benefit_treat_all"])[: None if treat_all else 0],
            first.assign(series=_TREAT_NONE, net_benefit=0.0),
        ]
    )
    top = max(float(lines["net_benefit"].max()), 0.01) * 1.05
    floor = -top / 5
    # A line leaves the chart at the floor. Clipping would need ids, which clash between the report's charts.
    lines["net_benefit"] = lines["net_benefit"].where(lines["net_benefit"] >= floor)
    x = _share(alt.X, "threshold", "Risk at which one would act")
    y = alt.Y("net_benefit:Q", title="Net benefit (true alerts per stay)", scale=alt.Scale(domain=[floor, top]))
    focus = alt.Chart({"values": [{}]}).mark_rect(color=PALE, opacity=0.5).encode(x=alt.datum(0.2), x2=alt.datum(0.4))
    colours = {**colours, _TREAT_ALL: GREY, _TREAT_NONE: "#BCC3CC"}
    return _layers(focus, _lines(lines, colours, x, y))


def kaplan_meier(points: pd.DataFrame, colours: Colours, *, is_stepped: bool) -> Chart | None:
    """The curves over their numbers at risk, which are the `at_risk` texts on landmark days."""
    drawn = points.dropna(subset="survival")
    if drawn.empty:
        return None
    landmarks = points[points["is_landmark"].fillna(False).astype(bool)]
    scale = alt.Scale(domain=[0, float(points["day"].max())], nice=False)
    days = [float(day) for day in landmarks["day"].unique()]
    x = alt.X("day:Q", title="Days since time zero", scale=scale, axis=alt.Axis(values=days, format=".6~g"))
    floor = max(0.0, float(drawn[["survival", "ci_low"]].min().min()) * 10 // 1 / 10 - 0.1)
    y_scale, title = alt.Scale(domain=[floor, 1]), "Free of the event"
    y = alt.Y("survival:Q", title=title, scale=y_scale, axis=alt.Axis(format=".0%", tickCount=5))
    interpolate: Any = "step-after" if is_stepped else "linear"
    band = (
        alt.Chart(drawn[["series", "day", "ci_low", "ci_high"]])
        .mark_area(opacity=0.12, interpolate=interpolate)
        .encode(
            x, alt.Y("ci_low:Q", title=title, scale=y_scale), y2="ci_high:Q", color=_tint(drawn, colours, on_top=True)
        )
    )
    lines = _lines(drawn, colours, x, y, interpolate=interpolate, on_top=True)
    series = list(points["series"].unique())
    at_risk = (
        alt.Chart(landmarks[["series", "day", "at_risk"]], width=560, height=ROW_HEIGHT * len(series))
        .mark_text()
        .encode(
            alt.X("day:Q", scale=scale, axis=None),
            alt.Y(
                "series:N",
                scale=alt.Scale(domain=series),
                axis=alt.Axis(title=None, ticks=False, domain=False, labelPadding=26, labelLimit=220),
            ),
            text="at_risk:N",
        )
        .properties(title=alt.Title("Number at risk", anchor="start", frame="group", fontSize=12))
    )
    return alt.VConcatChart(vconcat=[alt.LayerChart(layer=[band, lines], width=560, height=280), at_risk], spacing=10)


def trend(points: pd.DataFrame, x: alt.X, title: str, colours: Colours) -> Chart | None:
    """`value` along `x`, with `ci_low` and `ci_high`."""
    points = points.dropna(subset="value")
    if points.empty:
        return None
    y = alt.Y("value:Q", title=title, scale=alt.Scale(zero=False))
    base = alt.Chart(points[["series", "x", "value", "ci_low", "ci_high"]]).encode(x, color=_tint(points, colours))
    spread = base.mark_rule(opacity=0.4).encode(alt.Y("ci_low:Q", title=title), y2="ci_high:Q")
    return _layers(spread, _lines(points, colours, x, y), base.mark_circle(opacity=1).encode(y))


def histogram(bins: pd.DataFrame, title: str, colours: Colours, marks: pd.DataFrame, *, stay: float | None) -> Chart:
    """Stacked counts from `low` to `high`. `marks` names cut points, with `x` and `label`."""
    x = alt.X(
        "low:Q", title=title, bin="binned", scale=alt.Scale(zero=False), axis=alt.Axis(format=".6~g", tickCount=8)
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
    cuts = alt.Chart(marks).encode(x="x:Q")
    layers = [
        counts,
        cuts.transform_filter("datum.is_cut").mark_rule(color=INK, strokeDash=[4, 3]),
        cuts.transform_filter("!datum.is_cut").mark_text(dy=-8).encode(y=alt.value(0), text="label:N"),
    ]
    if stay is not None:
        here = alt.Chart({"values": [{"x": stay}]}).encode(x="x:Q")
        layers += [
            here.mark_rule(color=INK, strokeWidth=3).encode(y=alt.value(-20), y2=alt.value(130)),
            here.mark_text(text="This stay", dy=-28, fontWeight="bold").encode(y=alt.value(0)),
        ]
    return alt.LayerChart(layer=layers, width=720, height=130)


def scatter(points: pd.DataFrame, x_title: str, y_title: str, colours: Colours) -> Chart | None:
    if points.empty:
        return None
    present = among(points["series"], colours)
    return (
        alt.Chart(points[["series", "x", "y"]], width=HALF_WIDTH, height=_HEIGHT)
        .mark_point(size=30)
        .encode(
            alt.X("x:Q", title=x_title, scale=alt.Scale(zero=False)),
            alt.Y("y:Q", title=y_title, scale=alt.Scale(zero=False)),
            color=colour_by("series", present, columns=3),
            shape=alt.Shape("series:N", scale=alt.Scale(domain=list(present)), title=None),
        )
    )


def series_colours(names: list[str]) -> dict[str, str]:
    return {name: PALETTE[place % len(PALETTE)] for place, name in enumerate(names)}


def _share(channel: type[Channel], field: str, title: str, top: float = 1) -> Channel:
    return channel(
        f"{field}:Q", title=title, scale=alt.Scale(domain=[0, top]), axis=alt.Axis(format=".0%", tickCount=5)
    )


def _diagonal(top: float) -> alt.Chart:
    return guide(x=alt.datum(0), y=alt.datum(0), x2=alt.datum(top), y2=alt.datum(top))


def _legend(*, on_top: bool = False) -> alt.Legend:
    """Every layer of a chart must ask for the same one."""
    return alt.Legend(
        title=None,
        orient="top" if on_top else "bottom",
        columns=3 if on_top else 2,
        symbolType="stroke",
        symbolSize=500,
        symbolStrokeWidth=2.5,
        symbolOpacity=1,
        labelLimit=200,
    )


def _tint(points: pd.DataFrame, colours: Colours, *, on_top: bool = False) -> alt.Color:
    return colour_by("series", among(points["series"], colours)).legend(_legend(on_top=on_top))


def _lines(
    points: pd.DataFrame, colours: Colours, x: alt.X, y: alt.Y, *, interpolate: Any = "linear", on_top: bool = False
) -> alt.Chart:
    """The points are joined in the frame's order."""
    x_field, y_field = (str(channel.shorthand).split(":")[0] for channel in (x, y))
    present = list(among(points["series"], colours))
    dashes = alt.Scale(
        domain=present, range=[list(DASHES[list(colours).index(name) % len(DASHES)]) for name in present]
    )
    return (
        alt.Chart(points[["series", x_field, y_field]].assign(order=range(len(points))))
        .mark_line(strokeWidth=2, interpolate=interpolate)
        .encode(
            x,
            y,
            color=_tint(points, colours, on_top=on_top),
            strokeDash=alt.StrokeDash("series:N", scale=dashes, legend=_legend(on_top=on_top)),
            order="order:Q",
            tooltip=[alt.Tooltip("series:N", title="Line"), alt.Tooltip(f"{y_field}:Q", title="Value", format=".3f")],
        )
    )


def _layers(*layers: alt.Chart) -> alt.LayerChart:
    return alt.LayerChart(layer=list(layers), width=HALF_WIDTH, height=_HEIGHT)
