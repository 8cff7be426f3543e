"""Charts with a line for each `series`."""

from typing import Any, TypeVar

import altair as alt
import numpy as np
import pandas as pd

from sepsimart.python_assets.display.charts.style import (
    DASHES,
    GREY,
    HALF_WIDTH,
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

_HEIGHT, _FEW_HOURS = 320, 12
_TREAT_ALL, _TREAT_NONE = "Alert for every stay", "No alerts"


def roc(points: pd.DataFrame, colours: Colours) -> Chart | None:
    points = points.dropna(subset=["false_positive_rate", "sensitivity"])
    if points.empty:
        return None
    x, y = _share(alt.X, "false_positive_rate", "1 − specificity"), _share(alt.Y, "sensitivity", "Sensitivity")
    return _layers(_diagonal(1), _lines(points, colours, x, y))


def precision_recall(points: pd.DataFrame, colours: Colours, event_rate: float, *, is_stepped: bool) -> Chart | None:
    points = points.dropna(subset=["sensitivity", "ppv"])
    if points.empty:
        return None
    x, y = _share(alt.X, "sensitivity", "Sensitivity (recall)"), _share(alt.Y, "ppv", "PPV (precision)")
    chance = [guide(y=alt.datum(event_rate))] if pd.notna(event_rate) else []
    if not is_stepped:
        return _layers(*chance, _lines(points, colours, x, y))
    # Precision is not linear between two points. These steps are what the average precision adds up.
    steps = pd.concat([points.drop_duplicates("series").assign(sensitivity=0.0), points])
    return _layers(*chance, _lines(steps, colours, x, y, interpolate="step-before"))


def calibration(bins: pd.DataFrame, colours: Colours) -> Chart | None:
    """Observed against predicted rates. A series with a single bin is left out."""
    bins = bins.dropna(subset=["mean_probability", "event_rate"])
    bins = bins[bins.duplicated("series", keep=False)]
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
    """Net benefit by threshold. The line for alerting on every stay uses the first series' event rate."""
    points = points.dropna(subset="net_benefit")
    if not points.duplicated("series").any():
        return None
    first, thresholds = points.iloc[0], np.arange(1, 100) / 100
    rate = first["net_benefit_treat_all"] * (1 - first["threshold"]) + first["threshold"]
    policies = {_TREAT_ALL: (rate - thresholds) / (1 - thresholds)} if treat_all else {}
    plain = [
        pd.DataFrame({"series": name, "threshold": thresholds, "net_benefit": benefit})
        for name, benefit in (policies | {_TREAT_NONE: 0 * thresholds}).items()
    ]
    lines = pd.concat([points, *plain]).sort_values("threshold", kind="stable")
    top = max(float(lines["net_benefit"].max()), 0.01) * 1.05
    floor = -top / 5
    # Points below the floor are dropped. SVG clipping needs element ids, which clash between the report's charts.
    lines["net_benefit"] = lines["net_benefit"].where(lines["net_benefit"] >= floor)
    x = _share(alt.X, "threshold", "Risk at which one would act")
    y = alt.Y("net_benefit:Q", title="Net benefit (true alerts per stay)", scale=alt.Scale(domain=[floor, top]))
    focus = alt.Chart({"values": [{}]}).mark_rect(color=PALE, opacity=0.5).encode(x=alt.datum(0.2), x2=alt.datum(0.4))
    colours = {**colours, _TREAT_ALL: GREY, _TREAT_NONE: "#BCC3CC"}
    return _layers(focus, _lines(lines, colours, x, y))


def kaplan_meier(points: pd.DataFrame, colours: Colours, *, is_stepped: bool) -> Chart | None:
    """Survival curves above a table of the numbers at risk. Unless `is_stepped`, straight lines join the known days."""
    drawn = points.dropna(subset="survival")
    if not (drawn["day"] > 0).any():
        return None
    landmarks = points[points["is_landmark"].fillna(False).astype(bool)]
    scale = alt.Scale(domain=[0, float(points["day"].max())], nice=False)
    days = sorted({0.0, *map(float, landmarks["day"])})
    x = alt.X("day:Q", title="Days since time zero", scale=scale, axis=alt.Axis(values=days, format=".6~g"))
    floor = min(np.floor(drawn[["survival", "ci_low"]].min().min() * 10) / 10, 0.9)
    y_scale, title = alt.Scale(domain=[floor, 1]), "Free of the event"
    y = alt.Y("survival:Q", title=title, scale=y_scale, axis=alt.Axis(format=".0%", tickCount=5))
    base = alt.Chart(drawn[["series", "day", "survival", "ci_low", "ci_high"]]).encode(
        x, color=_tint(drawn, colours, on_top=True)
    )
    spread = base.encode(alt.Y("ci_low:Q", title=title, scale=y_scale), y2="ci_high:Q")
    from_start = pd.concat([drawn.drop_duplicates("series").assign(day=0.0, survival=1.0), drawn])
    joined: Any = "step-after" if is_stepped else "linear"
    layers = [
        _lines(from_start, colours, x, y, interpolate=joined, on_top=True),
        spread.mark_area(opacity=0.12, interpolate=joined),
    ]
    if not is_stepped:
        layers.append(base.mark_circle(size=36, opacity=1).encode(y))
    plot = alt.LayerChart(layer=layers, width=560, height=280)
    if not landmarks["at_risk"].str.contains(r"\d").any():
        return plot
    series = list(points["series"].unique())
    at_risk = (
        alt.Chart(landmarks[["series", "day", "at_risk"]], width=560, height=ROW_HEIGHT * len(series))
        .mark_text()
        .encode(
            alt.X("day:Q", scale=scale, axis=None),
            alt.Y(
                "series:N",
                scale=alt.Scale(domain=series),
                axis=alt.Axis(title=None, ticks=False, domain=False, labelPadding=34, labelLimit=220),
            ),
            text="at_risk:N",
        )
        .properties(title=alt.Title("Number at risk", anchor="start", frame="group", fontSize=12))
    )
    return alt.VConcatChart(vconcat=[plot, at_risk], spacing=10)


def trend(points: pd.DataFrame, x: alt.X, title: str, colours: Colours) -> Chart | None:
    """`value` along `x`, with `ci_low` and `ci_high`."""
    points = points.dropna(subset="value")
    if points.empty:
        return None
    y = alt.Y("value:Q", title=title, scale=alt.Scale(zero=False))
    base = alt.Chart(points[["series", "x", "value", "ci_low", "ci_high"]]).encode(x, color=_tint(points, colours))
    spread = base.mark_rule(opacity=0.4).encode(alt.Y("ci_low:Q", title=title), y2="ci_high:Q")
    return _layers(spread, _lines(points, colours, x, y), base.mark_circle(opacity=1).encode(y))


def by_hour(
    points: pd.DataFrame, title: str, colours: Colours, *, reference: float | None = None, axis_format: str = ".6~g"
) -> Chart | None:
    """`value` at each `hour`, in a band from `ci_low` to `ci_high`."""
    points = points.dropna(subset="value")
    if points.empty:
        return None
    x = alt.X("hour:Q", title="Hours since time zero", scale=alt.Scale(nice=False), axis=alt.Axis(tickMinStep=1))
    y, low = (
        alt.Y(f"{field}:Q", title=title, scale=alt.Scale(zero=False), axis=alt.Axis(format=axis_format))
        for field in ("value", "ci_low")
    )
    base = alt.Chart(points[["series", "hour", "value", "ci_low", "ci_high"]]).encode(x, color=_tint(points, colours))
    layers = [_lines(points, colours, x, y), base.mark_area(opacity=0.12).encode(low, y2="ci_high:Q")]
    if points["hour"].nunique() <= _FEW_HOURS:
        layers.append(base.mark_circle(size=36, opacity=1).encode(y))
    return _layers(*([] if reference is None else [guide(y=alt.datum(reference))]), *layers)


def series_colours(names: list[str]) -> dict[str, str]:
    return {name: PALETTE[place % len(PALETTE)] for place, name in enumerate(names)}


def _share(channel: type[Channel], field: str, title: str, top: float = 1) -> Channel:
    return channel(
        f"{field}:Q", title=title, scale=alt.Scale(domain=[0, top]), axis=alt.Axis(format=".0%", tickCount=5)
    )


def _diagonal(top: float) -> alt.Chart:
    return guide(x=alt.datum(0), y=alt.datum(0), x2=alt.datum(top), y2=alt.datum(top))


def _legend(*, on_top: bool = False) -> alt.Legend:
    """The legend of the lines. Vega-Lite merges the legends of a chart's layers only if they are equal."""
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
    lines: alt.Chart = (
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
    return lines


def _layers(*layers: alt.Chart) -> alt.LayerChart:
    return alt.LayerChart(layer=list(layers), width=HALF_WIDTH, height=_HEIGHT)
