"""Plain aligned tables. A user's text stays text: there is no markup, and control characters are escaped."""

from collections.abc import Iterable, Sequence
from decimal import Decimal


def format_table(headers: Sequence[str], rows: Iterable[Sequence[object]], indent: str = "") -> str:
    body = [list(row) for row in rows]
    is_number = [any(isinstance(row[i], int | float | Decimal) for row in body) for i in range(len(headers))]
    cells = [[_text(cell) for cell in row] for row in (headers, *body)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])

    def line(row: list[str]) -> str:
        padded = (
            cell.rjust(w) if right else cell.ljust(w) for cell, w, right in zip(row, widths, is_number, strict=True)
        )
        return indent + "  ".join(padded).rstrip()

    return "\n".join(map(line, cells))


def _text(cell: object) -> str:
    if cell is None:
        return "NULL"
    if isinstance(cell, float):
        return f"{cell:.1f}" if 1000 <= abs(cell) < 1e15 else f"{cell:.4g}"
    text = str(cell)
    return text if text.isprintable() else repr(text)[1:-1]
