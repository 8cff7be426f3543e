"""The look that all charts share."""

from collections.abc import Iterable, Mapping
from typing import Any

import altair as alt

Chart = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart | alt.ConcatChart
Colours = Mapping[str, str]

# Okabe and Ito's palette, which colour-blind readers can tell apart. Lines differ in their dashes too.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY, PALE = "#1F2933", "#7B8794", "#E4E7EB"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK, GREY)
DASHES = ((1, 0), (7, 2), (2, 2), (8, 2, 2, 2), (4, 4), (12, 3), (1, 3), (4, 1))
HALF_WIDTH, ROW_HEIGHT = 420, 22

_CONFIG = {
    "font": "Arial, Liberation Sans, Helvetica, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "labelColor": INK,
        "titleColor": INK,
        "gridColor": "#EEF0F3",
        "domainColor": GREY,
        "tickColor": GREY,
        "labelOverlap": True,
        "labelSeparation": 6,
    },
    "legend": {"orient": "bottom", "labelFontSize": 12, "labelLimit": 260, "titleFontWeight": "normal"},
    "header": {"labelFontSize": 12, "labelFontWeight": "bold", "labelLimit": 210, "labelPadding": 4},
    "text": {"fontSize": 12, "color": INK},
}

# Every frame here is an aggregate or a bounded sample, but a large panel can pass Altair's 5,000 rows.
alt.data_transformers.disable_max_rows()


def specification(chart: Chart) -> dict[str, Any]:
    """The chart as Vega-Lite. Validating it takes longer than drawing it, and is left to the tests."""
    return chart.to_dict(validate=False) | {"config": _CONFIG}


def among(names: Iterable[str], colours: Colours) -> Colours:
    """The colours in use, so that a legend lists nothing that is not drawn."""
    used = set(names)
    return {name: colour for name, colour in colours.items() if name in used}


def colour_by(field: str, colours: Colours, *, columns: int = 2) -> alt.Color:
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    return alt.Color(f"{field}:N", scale=scale, legend=alt.Legend(title=None, columns=columns))


def guide(**position: Any) -> alt.Chart:
    """A dashed line to read the data against."""
    rule: alt.Chart = alt.Chart({"values": [{}]}).mark_rule(color=GREY, strokeDash=[4, 3])
    return rule.encode(**position)
