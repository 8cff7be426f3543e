"""Lays blocks out in Streamlit. It reads labels as Markdown, so users' text goes only into escaped HTML and options."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from sepsimart.dashboard.markup import block_html
from sepsimart.python_assets.display.blocks import Block, Choices, Figure
from sepsimart.python_assets.display.charts.style import PALETTE, specification

# Each is the most that a chart may take: on a narrower screen it shrinks, and a row of them wraps.
_WHOLE_WIDTH, _HALF_WIDTH, _PANEL_WIDTH = 1000, 560, 355


class Widgets(Choices):
    def one(self, question: str, options: Mapping[str, str]) -> str:
        if len(options) == 1:
            return super().one(question, options)
        return st.selectbox(question, list(options), format_func=options.__getitem__, width=360)

    def several(self, question: str, options: Mapping[str, str], default: Sequence[str]) -> list[str]:
        return st.multiselect(
            question, list(options), default, format_func=options.__getitem__, max_selections=len(PALETTE)
        )


def show(blocks: Iterable[Block]) -> str:
    """Each block is drawn before the next is made, so that a section's widgets appear where it asks.

    Returns the HTML of their text.
    """
    row, texts = None, []
    for block in blocks:
        texts.append(block_html(block, may_fold=True))
        if not isinstance(block, Figure):
            row = None
            st.html(texts[-1])
            continue
        spec = {} if block.chart is None else specification(block.chart)
        if block.is_half:
            row = row or st.container(horizontal=True, gap="medium")
            place = row.container(width=_HALF_WIDTH, gap=None)
        else:
            row, place = None, st.container(width=_WHOLE_WIDTH if "concat" not in spec else "stretch", gap=None)
        place.html(texts[-1])
        if "concat" in spec:
            _draw_panels(place, spec)
        elif spec:
            _draw(place, spec)
    return "".join(texts)


def _draw_panels(place: DeltaGenerator, spec: dict[str, Any]) -> None:
    """Each panel is a chart of its own, so that as many stand in a row as the screen has room for."""
    row = place.container(horizontal=True, gap="small")
    for panel in spec["concat"]:
        # Altair moves the data to the top where there is only one panel.
        data = panel.get("data") or spec["data"]
        own = {"data": data, "datasets": {data["name"]: spec["datasets"][data["name"]]}, "config": spec["config"]}
        _draw(row.container(width=_PANEL_WIDTH), panel | own)


def _draw(place: DeltaGenerator, spec: dict[str, Any]) -> None:
    fitted = spec | {"autosize": {"type": "fit-x", "contains": "padding"}}
    place.vega_lite_chart(spec=fitted, theme=None, width="stretch")
