"""A stay's SOFA, its organs and its treatment, above one another on one axis of time."""

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.charts.style import BLUE, GREEN, GREY, INK, PURPLE, VERMILION, Chart, colour_by
from sepsimart.python_assets.display.timelines import Timeline

ORGANS = {
    "respiration": "Respiration",
    "coagulation": "Coagulation",
    "liver": "Liver",
    "cardiovascular": "Circulation",
    "cns": "Nervous system",
    "renal": "Kidneys",
}
_GRADES = ("#DDE3EA", "#FDD49E", "#FC8D59", "#D7301F", "#7F0000")
_EVENTS = {
    "Culture": GREY,
    "Positive culture": INK,
    "Antibiotic": BLUE,
    "Vasoactive drug": PURPLE,
    "Raised lactate": VERMILION,
    "Ventilation": GREEN,
}
_KINDS = {
    "culture": "Culture",
    "antibiotic": "Antibiotic",
    "infusion": "Vasoactive drug",
    "lactate": "Raised lactate",
    "ventilation": "Ventilation",
}
_VENTILATION = {"invasive": "Invasive ventilation", "noninvasive": "Non-invasive ventilation"}
_WIDTH, _ROW = 820, 18


def timeline(stay: Timeline) -> Chart:
    ends = stay.hour(stay.hours["ends_at"])
    hours = stay.hours.assign(start=ends - 1, end=ends)
    moments = [0, hours["start"].min(), hours["end"].max()]
    if stay.sepsis is not None:
        moments += [stay.hour(stay.sepsis[name]) for name in ("culture_at", "antibiotic_at")]
    first, last = float(min(moments)) - 12, float(max(moments)) + 4
    scale = alt.Scale(domain=[first, last], nice=False)
    x = alt.X("start:Q", scale=scale, title=None)
    panels = [_total(hours, x), _organs(hours, x), _events(stay, first, last, x.title("Hours since ICU admission"))]
    if stay.sepsis is not None:
        onset = stay.hour(stay.sepsis["onset_at"])
        window = alt.Chart(pd.DataFrame({"start": [max(onset - 48, first)], "end": [min(onset + 24, last)]}))
        at_onset = alt.Chart(pd.DataFrame({"start": [onset]})).encode(x)
        shade, line = window.mark_rect(color=BLUE, opacity=0.07).encode(x, x2="end:Q"), at_onset.mark_rule(size=1.5)
        label = at_onset.mark_text(text="Onset", fontWeight="bold", dy=-8).encode(y=alt.value(0))
        for panel, marks in zip(panels, ([shade, line, label], [line], [shade, line]), strict=True):
            panel.layer += marks
    chart: Chart = alt.vconcat(*panels, spacing=10).resolve_scale(color="independent")
    return chart


def _total(hours: pd.DataFrame, x: alt.X) -> alt.LayerChart:
    rows = pd.DataFrame({"start": hours["end"], "sofa": hours["sofa"].where(hours["n_organs_measured"] > 0)})
    line = alt.Chart(rows).mark_line(color=INK, interpolate="step-before")
    limit = alt.Chart(pd.DataFrame({"sofa": [2]})).mark_rule(color=GREY, strokeDash=[4, 3])
    y = alt.Y("sofa:Q", title="SOFA", axis=alt.Axis(tickMinStep=1, format="d"))
    return alt.LayerChart(layer=[line.encode(x, y), limit.encode(y)], width=_WIDTH, height=120)


def _organs(hours: pd.DataFrame, x: alt.X) -> alt.LayerChart:
    cells = hours.rename(columns=ORGANS).melt(["start", "end"], list(ORGANS.values()), "organ", "grade")
    # Hours of one grade are drawn as one bar, so that a long stay makes few marks.
    grade = cells["grade"].astype(float).fillna(-1).astype(int)
    runs = cells.assign(grade=grade, run=grade.ne(grade.shift()).cumsum())[grade >= 0]
    bars = runs.groupby(["organ", "run", "grade"], as_index=False).agg(start=("start", "min"), end=("end", "max"))
    colour = alt.Color(
        "grade:O",
        scale=alt.Scale(domain=list(range(5)), range=list(_GRADES)),
        legend=alt.Legend(title="Grade", orient="right"),
    )
    y = alt.Y("organ:N", title=None, scale=alt.Scale(domain=list(ORGANS.values())))
    chart = alt.Chart(bars).mark_bar().encode(x, y, colour, x2="end:Q", tooltip=["organ:N", "grade:O"])
    return alt.LayerChart(layer=[chart], width=_WIDTH, height=_ROW * len(ORGANS))


def _events(stay: Timeline, first: float, last: float, x: alt.X) -> alt.LayerChart:
    events = stay.events[stay.events["kind"].isin(_KINDS)].query("kind != 'lactate' or value > 2")
    is_culture = events["kind"] == "culture"
    start = stay.hour(events["started_at"])
    rows = pd.DataFrame(
        {
            "kind": events["kind"].map(_KINDS).mask(is_culture & (events["value"] == 1), "Positive culture"),
            "row": events["name"].replace(_VENTILATION).fillna(events["kind"]).astype(str).str.capitalize(),
            "start": start,
            "end": stay.hour(events["ended_at"]).fillna(start).clip(lower=start),
            "place": events["kind"].map(list(_KINDS).index),
        }
    )
    rows = rows[(rows["end"] >= first) & (rows["start"] <= last)].sort_values(["place", "start"])
    names = list(rows["row"].unique())
    y = alt.Y("row:N", title=None, scale=alt.Scale(domain=names), axis=alt.Axis(labelLimit=200, labelOverlap=False))
    colour = colour_by("kind", _EVENTS, columns=len(_EVENTS))
    spans = rows.assign(start=rows["start"].clip(lower=first), end=rows["end"].clip(upper=last))
    bars = alt.Chart(spans).mark_rule(size=3).encode(x, y, colour, x2="end:Q")
    points = alt.Chart(rows[rows["start"] >= first]).mark_circle(size=60, opacity=1)
    starts = points.encode(x, y, colour, tooltip=["row:N", alt.Tooltip("start:Q", title="hour", format=".1f")])
    return alt.LayerChart(layer=[bars, starts], width=_WIDTH, height=_ROW * max(len(names), 1))
