"""Puts the sections into one HTML document, with static pictures and no script."""

from base64 import b64encode
from collections.abc import Iterable, Mapping
from hashlib import sha256
from itertools import zip_longest

import pandas as pd
import vl_convert
from markupsafe import Markup

from sepsimart.dashboard.markup import block_html, masthead_html, stylesheet, templates
from sepsimart.dashboard.report import methods, tripod
from sepsimart.dashboard.sections.pages import pages, slug
from sepsimart.python_assets.display.blocks import Block, Callout, Choices, Figure, Heading
from sepsimart.python_assets.display.charts.style import specification
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.suppression.counts import MIN_COUNT


def report_html(shareable: Mapping[str, pd.DataFrame]) -> str:
    """The report as HTML. It reads nothing but these shareable tables."""
    release = Release(shareable.get)
    sections = pages() | {"Methods": methods.blocks, "TRIPOD+AI": tripod.blocks}
    contents = {title: _what_ran(section(release, Choices())) for title, section in sections.items()}
    style = stylesheet("blocks.css") + stylesheet("report.css")
    return (
        templates()
        .get_template("report.html")
        .render(
            study=release.about["study"],
            masthead=Markup(masthead_html(release.about)),
            min_count=MIN_COUNT,
            style=Markup(style),
            style_digest=b64encode(sha256(style.encode()).digest()).decode(),
            sections=[
                {"title": title, "id": slug(title), "blocks": [_html(block) for block in blocks]}
                for title, blocks in contents.items()
                if blocks
            ],
        )
    )


def _what_ran(blocks: Iterable[Block]) -> list[Block]:
    """Drops the advice on analyses that did not run, and any heading that then has nothing under it."""
    kept = [block for block in blocks if not (isinstance(block, Callout) and block.tone == "off")]
    return [
        block
        for block, following in zip_longest(kept, kept[1:])
        if not isinstance(block, Heading) or not isinstance(following, Heading | None)
    ]


def _html(block: Block) -> Markup:
    words = Markup(block_html(block))
    if not isinstance(block, Figure):
        return words
    picture = ""
    if block.chart is not None:
        spec = specification(block.chart)
        # Vega escapes the text that it draws. Without `aria` it writes out no value that it does not draw.
        picture = vl_convert.vegalite_to_svg(spec | {"config": spec["config"] | {"aria": False}}, allowed_base_urls=[])
    return Markup('<figure class="{}">{}<div role="img" aria-label="{}">{}</div></figure>').format(
        "half" if block.is_half else "whole", words, block.title, Markup(picture)
    )
