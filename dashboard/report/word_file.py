"""The report as a Word document, with editable tables in a journal's form: three rules, and a note below."""

from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from sepsimart.dashboard.markup import NOTICE
from sepsimart.dashboard.report.contents import Report
from sepsimart.dashboard.report.fonts import require_fonts
from sepsimart.dashboard.report.paper import CELL_PADDING, MARGIN, byline, cells, column_widths, printable
from sepsimart.dashboard.report.pictures import page_picture
from sepsimart.python_assets.display.blocks import Block, Callout, Facts, Figure, Heading, Table, Text

_WRITER, _PIXELS_PER_INCH = "sepsimart", 300
_STYLES = {  # points of type, before and after; whether it is bold
    "Normal": (10, 0, 6, False),
    "Title": (20, 0, 6, True),
    "Heading 1": (15, 20, 6, True),
    "Heading 2": (12, 14, 4, True),
    "Caption": (9, 10, 3, True),
    "Note": (8, 3, 12, False),
    "Table Text": (8, 1.5, 1.5, False),
    "Table Heading": (8, 2, 2, True),
    "Header": (8, 0, 0, True),
    "Footer": (8, 0, 0, False),
}


def report_word(report: Report) -> bytes:
    document = _blank_document(report)
    _paragraph(document, report.about["study"], "Title")
    _paragraph(document, byline(report))
    _paragraph(document, report.preface, "Note")
    for title, blocks in report.sections.items():
        _paragraph(document, title, "Heading 1")
        for block in blocks:
            _add(document, block)
    document.save(file := BytesIO())
    return file.getvalue()


def is_untouched(path: Path) -> bool:
    """Whether this is a report that nobody has saved since. A word processor records who saved a file last."""
    try:
        return bool(docx.Document(str(path)).core_properties.last_modified_by == _WRITER)
    except (OpcError, BadZipFile, KeyError, ValueError):
        return False


def _blank_document(report: Report) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.comments = printable(report.title)[:255], ""
    about.author = about.last_modified_by = _WRITER
    about.created = about.modified = report.about["published_at"].to_pydatetime()
    for name, (size, before, after, is_bold) in _STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = document.styles[name]
        style.element.get_or_add_rPr().clear()  # the template's theme has fonts that would win over ours
        style.font.name, style.font.size, style.font.bold = "Arial", Pt(size), is_bold
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    document.styles["Header"].font.color.rgb = RGBColor(0xA0, 0x1C, 0x1C)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(MARGIN)
    page.header_distance = page.footer_distance = Pt(MARGIN / 2)
    page.header.paragraphs[0].text = report.banner
    footer = page.footer.paragraphs[0]
    footer.text = f"{NOTICE} Page "
    footer.add_run().element.addnext(_element("fldSimple", instr="PAGE"))
    return document


def _add(document: Document, block: Block) -> None:
    match block:
        case Heading():
            _paragraph(document, block.text, "Heading 2")
        case Text():
            _paragraph(document, block.text)
        case Callout():
            _paragraph(document, block.title, "Caption", keeps_next=bool(block.lines))
            for line in block.lines:
                _paragraph(document, line)
            if block.small_print:
                _paragraph(document, block.small_print, "Note")
        case Facts():
            _paragraph(document, " · ".join(f"{name}: {value}" for name, value in block.values.items()))
        case Figure() | Table():
            _paragraph(document, block.title, "Caption", keeps_next=True)
            if isinstance(block, Table) and not block.is_empty:
                _table(document, cells(block.rows))
            elif isinstance(block, Figure) and block.chart is not None:
                _picture(document, block)
            _paragraph(document, block.why_empty if block.is_empty else block.caption, "Note")


def _paragraph(document: Document, text: str, style: str | None = None, *, keeps_next: bool = False) -> Any:
    paragraph = document.add_paragraph(printable(text), style)
    paragraph.paragraph_format.keep_with_next = keeps_next or None
    return paragraph


def _picture(document: Document, figure: Figure) -> None:
    picture = page_picture(figure)
    require_fonts(picture.svg)
    run = _paragraph(document, "", keeps_next=True).add_run()
    run.add_picture(BytesIO(picture.quick_png(_PIXELS_PER_INCH)), width=Pt(picture.width))
    run.element.xpath(".//wp:docPr")[0].set("descr", printable(figure.title))


def _table(document: Document, rows: list[list[str]]) -> None:
    """Rows are added as XML, since python-docx has no way to set a cell's rules or to repeat a header."""
    table, widths = document.add_table(0, len(rows[0])), column_widths(rows)
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    header, body = (document.styles[name].style_id for name in ("Table Heading", "Table Text"))
    element, last = document.element.body.tbl_lst[-1], len(rows) - 1
    padding = _element("tblCellMar")
    element.tblPr.find(qn("w:tblLook")).addprevious(padding)  # Word insists on the schema's order
    for side in ("left", "right"):
        _child(padding, side, w=Pt(CELL_PADDING).twips, type="dxa")
    for number, texts in enumerate(rows):
        row = _child(element, "tr")
        settings = _child(row, "trPr")
        for name in ("cantSplit", "tblHeader") if number == 0 else ("cantSplit",):
            _child(settings, name)
        for text, width in zip(texts, widths, strict=True):
            cell = _child(row, "tc")
            settings = _child(cell, "tcPr")
            _child(settings, "tcW", w=Pt(width).twips, type="dxa")
            if number in (0, last):
                rules = _child(settings, "tcBorders")
                for side in ("top", "bottom") if number == 0 else ("bottom",):
                    _child(rules, side, val="single", sz=6)
            paragraph = _child(cell, "p")
            settings = _child(paragraph, "pPr")
            _child(settings, "pStyle", val=body if number else header)
            # A short table stays on one page with its note. A long one keeps its first and its last rows together.
            if last <= 25 or not 2 < number < last - 1:
                _child(settings, "keepNext")
            _child(paragraph, "r").text = text


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _child(parent: Any, tag: str, **attributes: object) -> Any:
    child = _element(tag, **attributes)
    parent.append(child)
    return child
