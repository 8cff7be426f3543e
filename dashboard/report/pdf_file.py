"""The report as a PDF, typeset by Typst. The content reaches its template as JSON, so no text is read as markup."""

import json
from importlib.resources import files

import typst

from sepsimart.dashboard.markup import NOTICE
from sepsimart.dashboard.report.contents import Report
from sepsimart.dashboard.report.fonts import require_fonts
from sepsimart.dashboard.report.paper import CELL_PADDING, MARGIN, byline, cells, column_widths
from sepsimart.dashboard.report.pictures import page_picture
from sepsimart.python_assets.display.blocks import Block, Figure, Table


def report_pdf(report: Report) -> bytes:
    contents = {
        "title": report.title,
        "study": report.about["study"],
        "byline": byline(report),
        "banner": report.banner,
        "preface": report.preface,
        "notice": NOTICE,
        "margin": MARGIN,
        "padding": CELL_PADDING,
        "sections": {title: list(map(_plain, blocks)) for title, blocks in report.sections.items()},
    }
    data = json.dumps(contents, ensure_ascii=False, default=list)
    require_fonts(data)
    template = (files("sepsimart.dashboard") / "templates" / "report.typ").read_bytes()
    return typst.compile(template, sys_inputs={"report": data}, timestamp=int(report.about["published_at"].timestamp()))


def _plain(block: Block) -> dict[str, object]:
    if not isinstance(block, Figure | Table):
        return {"kind": type(block).__name__, **vars(block)}
    words: dict[str, object] = {"kind": type(block).__name__, "title": block.title, "caption": block.caption}
    if block.is_empty:
        return words | {"kind": "Empty", "caption": block.why_empty}
    if isinstance(block, Table):
        rows = cells(block.rows)
        return words | {"rows": rows, "widths": column_widths(rows)}
    return words | vars(page_picture(block)) | {"is_half": block.is_half}
