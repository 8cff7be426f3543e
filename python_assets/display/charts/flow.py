"""The flow diagram of a cohort: a column of boxes, with each exclusion in a box beside the arrow between two."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt
import pandas as pd

from sepsimart.python_assets.display.charts.style import GREY, INK, Chart

_BOX_WIDTH, _SIDE_LEFT, _LINE, _PADDING, _CHARACTERS = 194, 214, 16, 8, 27
_WIDTH = _SIDE_LEFT + _BOX_WIDTH


@dataclass(frozen=True)
class Box:
    title: str
    lines: Sequence[str] = ()


def flow_diagram(steps: Sequence[tuple[Box | None, Box]]) -> Chart:
    """Each step is what was excluded on the way to it, if anything, and what remains."""
    boxes: list[dict[str, object]] = []
    texts: list[dict[str, object]] = []
    arrows: list[dict[str, object]] = []

    def place(box: Box, left: float, top: float) -> float:
        parts = ((box.title, True), *((line, False) for line in box.lines))
        lines = [(line, is_title) for text, is_title in parts for line in textwrap.wrap(text, _CHARACTERS)]
        bottom = top + len(lines) * _LINE + 2 * _PADDING
        boxes.append({"x": left, "x2": left + _BOX_WIDTH, "y": top, "y2": bottom})
        texts.extend(
            {"x": left + _BOX_WIDTH / 2, "y": top + _PADDING + (n + 0.5) * _LINE, "text": line, "is_title": is_title}
            for n, (line, is_title) in enumerate(lines)
        )
        return bottom

    middle, y = _BOX_WIDTH / 2, 0.0
    for number, (excluded, remaining) in enumerate(steps):
        if number:
            end = (place(excluded, _SIDE_LEFT, y + 4) if excluded else y + 26) + 4
            arrows.append({"x": middle, "y": y, "x2": middle, "y2": end - 5, "head": "triangle-down"})
            if excluded:
                level = (y + end) / 2
                arrows.append({"x": middle, "y": level, "x2": _SIDE_LEFT - 5, "y2": level, "head": "triangle-right"})
            y = end
        y = place(remaining, 0, y)

    def at(x: str, y: str) -> dict[str, alt.X | alt.Y]:
        return {"x": alt.X(f"{x}:Q", scale=None, axis=None), "y": alt.Y(f"{y}:Q", scale=None, axis=None)}

    words, ends = pd.DataFrame(texts), {"x2": "x2:Q", "y2": "y2:Q"}
    lines = alt.Chart(pd.DataFrame(arrows))
    chart: Chart = alt.layer(
        alt.Chart(pd.DataFrame(boxes)).mark_rect(fill="white", stroke=GREY).encode(**at("x", "y"), **ends),
        lines.mark_rule(color=INK).encode(**at("x", "y"), **ends),
        lines.mark_point(color=INK, filled=True, opacity=1, size=80).encode(
            **at("x2", "y2"), shape=alt.Shape("head:N", scale=None)
        ),
        *(
            alt.Chart(rows).mark_text(fontWeight="bold" if is_title else "normal").encode(**at("x", "y"), text="text:N")
            for is_title, rows in words.groupby("is_title")
        ),
    ).properties(width=_WIDTH, height=y)
    return chart
