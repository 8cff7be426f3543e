"""Lays blocks out in Streamlit. It reads labels as Markdown, so users' text goes only into escaped HTML and options."""

from collections.abc import Iterable, Mapping, Sequence

import streamlit as st

from sepsimart.dashboard.markup import block_html
from sepsimart.python_assets.display.blocks import Block, Choices, Figure
from sepsimart.python_assets.display.charts.style import PALETTE, specification

_HALF_WIDTH = 540


class Widgets(Choices):
    def one(self, question: str, options: Mapping[str, str]) -> str:
        if len(options) == 1:
            return super().one(question, options)
        return st.selectbox(question, list(options), format_func=options.__getitem__, width=360)

    def several(self, question: str, options: Mapping[str, str], default: Sequence[str]) -> list[str]:
        return st.multiselect(
            question, list(options), default, format_func=options.__getitem__, max_selections=len(PALETTE)
        )


def show(blocks: Iterable[Block]) -> None:
    """Each block is drawn before the next is made, so that a section's widgets appear where it asks."""
    row = None
    for block in blocks:
        if not isinstance(block, Figure):
            row = None
            st.html(block_html(block, may_fold=True))
            continue
        if block.is_half:
            row = row or st.container(horizontal=True, gap="medium")
            place = row.container(width=_HALF_WIDTH, gap=None)
        else:
            row, place = None, st.container(gap=None)
        place.html(block_html(block))
        if block.chart is not None:
            spec = specification(block.chart) | {"autosize": {"type": "pad"}}
            place.vega_lite_chart(spec=spec, theme=None, width="content")
