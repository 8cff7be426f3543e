"""Lays a chart out again for paper: within a given width, with no label cut short, and in shades that survive grey."""

import textwrap
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from sepsimart.dashboard.report.paper import unbroken
from sepsimart.python_assets.display.charts.style import BLUE, GREY, ROW_HEIGHT, VERMILION

Spec = dict[str, Any]

_CHARACTER, _LINE = 5.9, 13
"""The mean width of a character and the height of a line, in pixels."""
_AXIS = 66
# Lines and points have dashes and shapes. Bars have only their fill, so these must differ in lightness too.
_FILLS = {BLUE: "#00649C", VERMILION: "#F0904A", GREY: "#CDD3DA"}
_DARK_TO_LIGHT = ["#003A66", "#8A8F98", "#FFB566"]


def for_print(spec: Spec, width: int) -> Spec:
    spec = deepcopy(spec) | {"autosize": "pad"}
    for guide in ("axis", "legend"):  # without a limit, Vega also measures each text less often
        spec["config"][guide] |= {"labelLimit": 0, "titleLimit": 0}
    parts = list(views(spec))
    channels = [channel for view in parts for channel in view.get("encoding", {}).items() if channel[0] != "tooltip"]
    if "concat" in spec:
        room = _fit_panels(spec, width)
    elif any(name == "y" and channel.get("field") == "row" for name, channel in channels):
        room = _fit_rows(spec, width)
    else:
        room = _fit_plot(parts, width)
    for view in parts:
        _shade(view)
    _fit_legends([channel for _, channel in channels], room)
    for name, channel in channels:
        if name == "x" and isinstance(
            title := (channel.get("axis") or channel).get("title", channel.get("title")), str
        ):
            channel["axis"] = (channel.get("axis") or {}) | {"title": _wrap(title, int(room / _CHARACTER) + 6)}
    return spec


def views(spec: Spec) -> Iterator[Spec]:
    yield spec
    for part in (*spec.get("layer", ()), *spec.get("vconcat", ()), *spec.get("concat", ())):
        yield from views(part)


def _rows(spec: Spec, field: str) -> list[Spec]:
    return [row for rows in spec["datasets"].values() for row in rows if isinstance(row.get(field), str)]


def _fit_plot(parts: list[Spec], width: int) -> int:
    """Returns the width that is left for the legend, as `_fit_panels` and `_fit_rows` do."""
    room, characters = width - _AXIS, width // 22
    for view in parts:
        y = view.get("encoding", {}).get("y", {})
        if y.get("type") == "nominal" and y.get("axis"):
            room, lines = width - round(characters * _CHARACTER) - 48, _wrapping(characters)
            y["axis"] |= {"labelExpr": lines, "labelOffset": _centring(lines), "labelOverlap": False}
            if "height" in view:
                names = y["scale"]["domain"]
                view["height"] = len(names) * (max(len(_wrap(name, characters)) for name in names) * _LINE + 6)
    for view in parts:
        if "width" in view:
            view["width"] = min(view["width"], room)
    if room == width - _AXIS and "height" in parts[0]:
        parts[0]["height"] = min(parts[0]["height"], round(room * 0.9))
    return room


def _fit_panels(spec: Spec, width: int) -> int:
    columns = spec["columns"] = 4 if width > 600 else 3 if len(spec["concat"]) > 8 else 2
    spec["spacing"] = 12
    side = (width - 6) // columns - 42
    for place, panel in enumerate(spec["concat"]):
        panel |= {"width": side, "height": 110 if len(spec["concat"]) <= 12 else 66}
        panel["title"] |= {"text": _wrap(panel["title"]["text"], int((side + 12) / 6.6)), "fontSize": 12}
        for view in views(panel):
            if "title" in (y := view.get("encoding", {}).get("y", {})):
                y["axis"] = y.get("axis", {}) | {"tickCount": 3, "labelSeparation": 0}
                y["title"] = None if place % columns else y["title"]
    return width - _AXIS


def _fit_rows(spec: Spec, width: int) -> int:
    """Wraps the labels on the left and the values on the right, sharing the margins so that rows stay lowest."""
    rows = _rows(spec, "label")
    characters = int(width * 0.64 / _CHARACTER)

    def wrapped(for_labels: int) -> list[tuple[list[str], list[str]]]:
        return [
            (_wrap(row["label"], for_labels), _wrap(row.get("text") or "", characters - for_labels)) for row in rows
        ]

    def untidiness(lines: list[tuple[list[str], list[str]]]) -> tuple[int, int, int]:
        heights = [len(cell) for pair in lines for cell in pair]
        return max(sum(_longest(lines)), characters), max(heights), sum(heights)

    lines = min(map(wrapped, range(6, characters - 5)), key=untidiness)
    for row, (label, text) in zip(rows, lines, strict=True):
        row |= {"label": label, "text": text}
    left, right = (round(longest * _CHARACTER) + 16 for longest in _longest(lines))
    spec["width"] = max(min(spec["width"], width - left - right), 90)
    spec["height"] = len(rows) * max(ROW_HEIGHT - 3, untidiness(lines)[1] * _LINE + 6)
    for layer in spec["layer"]:
        if (field := layer["encoding"].get("text", {}).get("field")) in ("label", "text"):
            layer["mark"] |= {"limit": 0, "lineHeight": _LINE, "dy": _centring(f"datum.{field}")}
    return int(spec["width"] + right - 10)


@cache
def _wrap(text: str, characters: int) -> list[str]:
    return textwrap.wrap(unbroken(text), characters, break_long_words=len(max(text.split(" "), key=len)) > 24)


def _longest(lines: list[tuple[list[str], list[str]]]) -> list[int]:
    return [max((len(line) for cell in side for line in cell), default=0) for side in zip(*lines, strict=True)]


def _wrapping(characters: int) -> str:
    """A Vega expression that breaks a label into lines."""
    return rf"split(trim(replace(datum.label, regexp('(.{{1,{characters}}}|\\S+)(\\s+|$)', 'g'), '$1\n')), '\n')"


def _centring(lines: str) -> Spec:
    return {"expr": f"(1 - length({lines})) * {_LINE / 2}"}


def _shade(view: Spec) -> None:
    colour = view.get("encoding", {}).get("color", {})
    if "range" not in (scale := colour.get("scale") or {}):
        return
    if colour["type"] == "quantitative":
        scale["range"] = _DARK_TO_LIGHT
    elif view["mark"]["type"] == "bar":
        scale["range"] = [_FILLS.get(fill, fill) for fill in scale["range"]]


def _fit_legends(channels: list[Spec], room: int) -> None:
    for channel in channels:
        if channel.get("legend") and channel["type"] == "nominal":
            longest = max(map(len, channel["scale"]["domain"]))
            channel["legend"] |= {
                "columns": int(max(room // (longest * _CHARACTER + 42), 1)),
                "labelExpr": _wrapping(int((room - 30) / _CHARACTER)),
                "labelLimit": 0,
            }
