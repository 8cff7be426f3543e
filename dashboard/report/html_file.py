"""The report as one HTML document, with static pictures and no script."""

from base64 import b64encode
from hashlib import sha256

from markupsafe import Markup

from sepsimart.dashboard.markup import block_html, masthead_html, stylesheet, templates
from sepsimart.dashboard.report.contents import Report
from sepsimart.dashboard.report.pictures import svg
from sepsimart.dashboard.sections.pages import slug
from sepsimart.python_assets.display.blocks import Block, Figure
from sepsimart.python_assets.display.charts.style import specification


def report_html(report: Report) -> bytes:
    style = stylesheet("blocks.css") + stylesheet("report.css")
    page = (
        templates()
        .get_template("report.html")
        .render(
            report=report,
            masthead=Markup(masthead_html(report.about)),
            style=Markup(style),
            style_digest=b64encode(sha256(style.encode()).digest()).decode(),
            sections=[
                {"title": title, "id": slug(title), "blocks": [_html(block) for block in blocks]}
                for title, blocks in report.sections.items()
            ],
        )
    )
    return page.encode()


def _html(block: Block) -> Markup:
    words = Markup(block_html(block))
    if not isinstance(block, Figure):
        return words
    picture = "" if block.chart is None else svg(specification(block.chart))
    return Markup('<figure class="{}">{}<div role="img" aria-label="{}">{}</div></figure>').format(
        "half" if block.is_half else "whole", words, block.title, Markup(picture)
    )
