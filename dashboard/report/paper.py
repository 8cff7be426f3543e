"""What the Word and PDF reports share: the A4 page, its texts, and the widths of a table's columns."""

import re

import numpy as np
import pandas as pd

from sepsimart.dashboard.report.contents import Report

MARGIN, TEXT_WIDTH, TALLEST_PICTURE, CELL_PADDING = 57, 481, 620, 3
"""In points, as are all lengths on paper."""
_NARROW = " \u00a0.,:;()/-Iijlftr"
_ONE_VALUE = re.compile(r"[\d%] (to|±) [\d+−]|(p )?[<=] \d")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def printable(text: object) -> str:
    """Without the control characters that a cohort's file can hold, and a Word or SVG file cannot."""
    return _NOT_IN_XML.sub(" ", str(text))


def byline(report: Report) -> str:
    about = report.about
    outcome = f"Outcome: {about['outcome_name']} · " if isinstance(about["outcome_name"], str) else ""
    return f"{outcome}Release {about['release_id']}, {about['published_at']:%d %B %Y, %H:%M} UTC"


def unbroken(text: str) -> str:
    """With no line break inside an interval, a mean ± SD or a p-value."""
    return _ONE_VALUE.sub(lambda value: value[0].replace(" ", "\u00a0"), text)


def cells(rows: pd.DataFrame) -> list[list[str]]:
    """The header and then the rows."""
    table = [list(rows.columns), *rows.to_numpy().tolist()]
    return [[unbroken(printable(cell)) for cell in row] for row in table]


def column_widths(table: list[list[str]]) -> list[float]:
    """Each column gets room for its longest word, and those whose cells would wrap share the rest equally."""
    columns = list(zip(*table, strict=True))
    words = [
        [_width(word) * (1.08 if n == 0 else 1) for n, cell in enumerate(own) for word in cell.split(" ")]
        for own in columns
    ]
    least = np.minimum(list(map(max, words)), TEXT_WIDTH / 4) + 2 * CELL_PADDING + 1
    wanted = np.array([max(map(_width, own[1:])) for own in columns]) + 2 * CELL_PADDING + 1
    needs = np.maximum(wanted - least, 0)
    shares = np.sort([0, *needs])
    share = np.interp(TEXT_WIDTH - least.sum(), [np.minimum(needs, most).sum() for most in shares], shares)
    widths = least + np.minimum(needs, share)
    return [float(width) for width in widths / widths.sum() * TEXT_WIDTH]


def _width(text: str) -> float:
    """Roughly, in Arial of 8 points."""
    return sum(2.4 if letter in _NARROW else 5.8 if letter.isupper() or letter in "mw%" else 4.5 for letter in text)
