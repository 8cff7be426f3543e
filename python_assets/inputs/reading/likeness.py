"""Tells a table's own rows from the headers, legends and totals around it, by how unlike their columns they are."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Literal, NamedTuple

Kind = Literal["blank", "number", "code", "words"]

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-", "?"})
_NUMBER_OR_TIME = re.compile(r"[<>≤≥=+−-]*\s*[.,]?\d[\d\s.,:/'+-]*(e[+-]?\d+|t[\d:.+z-]*|[ap]m|%)?")
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|median|sd|count|min|max)\b", re.IGNORECASE)


@lru_cache(maxsize=65_536)
def kind_of(cell: str) -> Kind:
    """What a cell looks like. Dates and times count as numbers; a code is one word with a digit, like an id."""
    text = cell.strip().lower()
    if text in MISSING:
        return "blank"
    if _NUMBER_OR_TIME.fullmatch(text):
        return "number"
    return "code" if re.fullmatch(r"[\w./#-]*\d[\w./#-]*", text) else "words"


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]


class Likeness(NamedTuple):
    like: int
    unlike: int


class Pattern:
    """The kind of cell that each column mostly holds. Columns of words are ignored, as headers are words too."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self._kinds = [_usual_kind(column) for column in zip_longest(*rows, fillvalue="")]
        self._mostly_starts_filled = sum(bool(filled(row[:1])) for row in rows) >= 0.75 * len(rows)

    def likeness(self, row: Sequence[str]) -> Likeness:
        pairs = [(kind_of(cell), usual) for cell, usual in zip(row, self._kinds, strict=False) if usual]
        like = sum(kind == usual or kind == "number" for kind, usual in pairs)
        return Likeness(like, sum(kind != "blank" for kind, _ in pairs) - like)

    def is_heading(self, row: Sequence[str]) -> bool:
        """Whether the row holds names or units: mostly text, where the data has numbers."""
        like, unlike = self.likeness(row)
        return unlike > 4 * like and not self.starts_like_data(row)

    def starts_like_data(self, row: Sequence[str]) -> bool:
        return self.likeness(row[:1]).like == 1

    def is_remark(self, row: Sequence[str]) -> bool:
        """Whether the row is one phrase where a number or an id belongs, such as "(364 rows affected)"."""
        cells = filled(row)
        return len(cells) == 1 and len(cells[0].split()) > 1 and self.likeness(row) == (0, 1)

    def is_legend(self, row: Sequence[str], *, is_set_off: bool) -> bool:
        """Whether the row is a key to the codes, or totals. The test is looser below an empty row."""
        like, unlike = self.likeness(row)
        cells = filled(row)
        label_at = row.index(cells[0])
        if _SUMMARY.match(cells[0].strip()) and self.likeness(row[: label_at + 1]).unlike:
            return True
        if len(cells) == 1 and len(self._kinds) > 2 and len(cells[0].split()) > 1 and not like:
            return True
        if is_set_off:
            lacks_first_cell = self._mostly_starts_filled and not row[0].strip()
            return lacks_first_cell or unlike > like or (unlike == like > 0 and 2 * len(cells) <= len(self._kinds))
        return unlike > like and not self.starts_like_data(row)


def _usual_kind(column: Sequence[str]) -> Kind | None:
    counts = Counter(map(kind_of, column))
    del counts["blank"]
    if not counts:
        return None
    [(kind, n)] = counts.most_common(1)
    return kind if kind != "words" and n > counts.total() / 2 else None
