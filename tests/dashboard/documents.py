"""Reads back the Word and PDF reports, and a folder of figures."""

from dataclasses import replace
from io import BytesIO
from itertools import pairwise
from zipfile import ZipFile

import docx
import pandas as pd
import yaml
from pypdf import PdfReader

from sepsimart.python_assets.display.blocks import Figure


def plain(text):
    return " ".join(text.replace("−", "-").split())


def without_figures(report):
    """Drawing them takes most of a report's time."""
    sections = {
        title: [block for block in blocks if not isinstance(block, Figure)] for title, blocks in report.sections.items()
    }
    return replace(report, sections=sections)


def word_tables(data):
    """Each table of a Word file as text, by its caption without the number."""
    items, tables = list(docx.Document(BytesIO(data)).iter_inner_content()), {}
    for caption, item in pairwise(items):
        if isinstance(item, docx.table.Table):
            header, *rows = ([plain(cell.text) for cell in row.cells] for row in item.rows)
            tables[caption.text.partition(". ")[2]] = pd.DataFrame(rows, columns=header)
    return tables


def word_parts(data):
    """All that a Word file holds besides its pictures, metadata included."""
    with ZipFile(BytesIO(data)) as archive:
        return "\n".join(archive.read(name).decode() for name in archive.namelist() if name.endswith((".xml", ".rels")))


def pdf_pages(data):
    return [plain(page.extract_text()) for page in PdfReader(BytesIO(data)).pages]


def write_outline(folder, items):
    (folder / "outline.yml").write_text(yaml.safe_dump(items, sort_keys=False), encoding="utf-8")
    return folder / "outline.yml"
