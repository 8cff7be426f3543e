"""What the Word and PDF reports share: the A4 page, its texts, and the widths of a table's columns."""

import re

import numpy as np
import pandas as pd

from sepsimart.dashboard.report.contents import Report

MARGIN, TEXT_WIDTH, TALLEST_PICTURE = 57, 481, 620
"""In points, as are all lengths on paper."""
_TABLE_CHARACTERS = 118
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def printable(text: object) -> str:
    """Without the control characters that a cohort's file can hold, and a Word or SVG file cannot."""
    return _NOT_IN_XML.sub(" ", str(text))


def byline(report: Report) -> str:
    about = report.about
    outcome = f"Outcome: {about['outcome_name']} · " if isinstance(about["outcome_name"], str) else ""
    return f"{outcome}Release {about['release_id']}, {about['published_at']:%d %B %Y, %H:%M} UTC"


def cells(rows: pd.DataFrame) -> list[list[str]]:
    """The header and then the rows."""
    return [[printable(cell) for cell in row] for row in (rows.columns, *rows.itertuples(index=False))]


def column_widths(table: list[list[str]]) -> list[float]:
    """Each column gets room for its longest word, and the rest goes to those whose cells would wrap."""
    columns = list(zip(*table, strict=True))
    least = np.array([max(len(word) for cell in column for word in re.split("[ \n]", cell)) for column in columns])
    least = np.minimum(least, 24) + 3
    wanted = np.maximum([max(map(len, column[1:])) + 3 for column in columns], least) - least + 1
    widths = least + wanted * np.clip((_TABLE_CHARACTERS - least.sum()) / wanted.sum(), 0, 1)
    return [float(width) for width in widths / widths.sum() * TEXT_WIDTH]
