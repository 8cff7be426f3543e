"""Small charts side by side, one for each `panel`, in the frame's order."""

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.charts.style import BLUE, GREY, Chart, Colours, among, colour_by

_WIDTH, _HEIGHT, _COLUMNS = 190, 110, 4
_LOG_ODDS = "Log-odds"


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
    base = alt.Chart().encode(
        alt.X("x:Q", title=None, scale=alt.Scale(zero=False, nice=False), axis=alt.Axis(tickCount=4, format=",.6~r"))
    )
    y = alt.Y("y:Q", title=_LOG_ODDS, axis=alt.Axis(tickCount=4))
    curve, dots = base.transform_filter("!datum.is_stay"), base.transform_filter("datum.is_stay")
    layers = [
        alt.Chart().transform_aggregate(n="count()").mark_rule(color=GREY, strokeDash=[4, 3]).encode(y=alt.datum(0)),
        curve.mark_line(color=BLUE, interpolate="step-after" if is_stepped else "linear").encode(y),
    ]
    if data["low"].notna().any():
        band = curve.mark_area(color=BLUE, opacity=0.18, interpolate="step-after" if is_stepped else "linear")
        layers.insert(1, band.encode(alt.Y("low:Q", title=_LOG_ODDS), y2="high:Q"))
    if stays is not None:
        layers[1:1] = [
            dots.mark_circle(size=8, color=GREY, opacity=0.4).encode(y),
            dots.mark_rule(color=GREY, opacity=0.3).encode(y=alt.value(_HEIGHT), y2=alt.value(_HEIGHT - 5)),
        ]
    return _facets(layers, data, alt.ScaleResolveMap(x="independent"))


def changes(points: pd.DataFrame, colours: Colours) -> Chart | None:
    """The median `y` of each `series` at each `time`, with its quartiles `low` and `high`."""
    points = points.dropna(subset="y")
    if points.empty:
        return None
    present = among(points["series"], colours)
    base = alt.Chart().encode(
        alt.X("time:N", title=None, scale=alt.Scale(domain=list(points["time"].unique())), axis=alt.Axis(labelAngle=0)),
        alt.XOffset("series:N", scale=alt.Scale(domain=list(present), range=[38, 62])),
        color=colour_by("series", present),
    )
    y = alt.Y("y:Q", title=None, axis=alt.Axis(tickCount=4))
    shape = alt.Shape("series:N", scale=alt.Scale(domain=list(present)), title=None)
    layers = [
        base.mark_rule(opacity=0.6).encode(alt.Y("low:Q", title=None), y2="high:Q"),
        base.mark_line().encode(y),
        base.mark_point(filled=True, size=50, opacity=1).encode(y, shape=shape),
    ]
    data = points[["panel", "series", "time", "y", "low", "high"]]
    return _facets(layers, data, alt.ScaleResolveMap(x="independent", y="independent"))


def _facets(layers: list[alt.Chart], data: pd.DataFrame, scales: alt.ScaleResolveMap) -> alt.FacetChart:
    data = data.assign(place=pd.factorize(data["panel"])[0])
    facet = alt.Facet("panel:N", title=None, sort=alt.EncodingSortField("place", op="min"))
    panel = alt.LayerChart(layer=layers, data=data, width=_WIDTH, height=_HEIGHT)
    return panel.facet(facet, columns=_COLUMNS, resolve=alt.Resolve(scale=scales))
