"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from functools import cache, partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.inputs.reading.cells import text_of
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.header import OpenTable, folded, refuse_too_many_columns
from sepsimart.python_assets.inputs.reading.layout import (
    TOP_ROWS,
    Layout,
    LayoutError,
    Row,
    best_header,
    find_layout,
    table_rows,
)
from sepsimart.python_assets.inputs.reading.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from sepsimart.python_assets.study.sources import Source

Cells = list[list[Any]]
_BATCH_ROWS = 10_000


def open_workbook(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    try:
        _refuse_oversized(file)
        _refuse_unseen_merges(file)
        with CalamineWorkbook.from_path(file.path) as workbook:
            name = _chosen_sheet(workbook, source, columns, file)
            cells = [] if name is None else _cells_of(workbook, name, file)
    except PasswordError:
        raise InputError(f"{file.name}: the workbook has a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, OSError):
        raise InputError(
            f"{file.name}: it is not a whole workbook. Save it again from Excel; if it is text, name it .csv."
        ) from None
    top = _top(cells)
    refuse_too_many_columns(len(top[0]) if top else 0, file.name)
    layout = find_layout(top, source, columns, file.name)
    return OpenTable(layout.header, partial(_read, cells, layout, source, file))


def _refuse_oversized(file: InputFile) -> None:
    """Refuses a huge sheet. Calamine holds a full grid, so one far-off cell could take all the memory."""
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            limit = f"{MAX_WORKBOOK_BYTES >> 30} GB"
            raise InputError(f"{file.name}: unpacked, it is over the limit of {limit}. Save the sheet as CSV.")
        for part in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
            n_rows = n_columns = 0
            with archive.open(part) as sheet:
                while text := sheet.read(1 << 24):
                    if places := re.findall(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', text):
                        n_rows = max(n_rows, int(places[-1][1]))
                        n_columns = max(n_columns, *map(_column_number, {letters for letters, _ in places}))
            if n_rows * n_columns > MAX_SHEET_CELLS:
                raise InputError(
                    f"{file.name}: a sheet spans {n_rows:,} rows and {n_columns:,} columns, over the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Delete any stray cell far from the table, or save the sheet as CSV."
                )


def _refuse_unseen_merges(file: InputFile) -> None:
    """Refuses an .ods file with cells merged down, whose lower rows Calamine would give as blank."""
    if file.path.suffix.lower() == ".ods":
        content = zipfile.Path(file.path, "content.xml")
        if content.exists() and re.search(rb'number-rows-spanned="(?!1")', content.read_bytes()):
            raise InputError(f"{file.name}: cells merged down several rows are not read from .ods. Save it as .xlsx.")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _chosen_sheet(workbook: CalamineWorkbook, source: Source, columns: Sequence[str], file: InputFile) -> str | None:
    """The named sheet, or else the one visible sheet that holds most of the columns."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if source.sheet:
        names = [sheet.name for sheet in sheets]
        for name in names:
            if folded(name) == folded(source.sheet):
                return name
        raise InputError(f"{file.name}: there is no sheet {source.sheet!r}.{did_you_mean(source.sheet, names)}")
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if len(names) == 1:
        return names[0]
    visible = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    tops = {name: _top(sheet.to_python(skip_empty_area=False, nrows=TOP_ROWS)) for name, sheet in visible.items()}
    held = {name: best_header(top, columns)[1] for name, top in tops.items() if top}
    best = [name for name, n_held in held.items() if n_held == max(held.values())]
    if len(best) > 1:
        largest = max(best, key=lambda name: visible[name].height * visible[name].width)
        message = f"{file.name}: the table could be on any of {len(best)} sheets. Name one with `sheet`."
        raise LayoutError(message, "sheet", largest)
    return best[0] if best else None


def _cells_of(workbook: CalamineWorkbook, name: str, file: InputFile) -> Cells:
    """The sheet's cells. A cell merged down several rows is repeated in each of them."""
    knows_merges = not str(workbook.path).lower().endswith(".ods")
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=knows_merges)
    cells: Cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if _has_percent_format(file):
        _show_percentages(cells, name, file)
    for (top, left), (bottom, right) in (sheet.merged_cell_ranges if knows_merges else None) or ():
        for row in cells[top + 1 : bottom + 1]:
            if left == right < len(row):
                row[left] = cells[top][left]
    return cells


def _has_percent_format(file: InputFile) -> bool:
    """Whether any style is a percentage (9 and 10 are Excel's own). Only then is the sheet read a second time."""
    if not zipfile.is_zipfile(file.path):
        return False
    styles = zipfile.Path(file.path, "xl/styles.xml")
    return styles.exists() and bool(re.search(rb'numFmtId="(9|10)"|formatCode="[^"]*%', styles.read_bytes()))


def _show_percentages(cells: Cells, name: str, file: InputFile) -> None:
    """A cell that stores 0.97 and shows 97% becomes "97%", as in the sheet's CSV. Calamine gives no formats."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"), file.path.open("rb") as stream:
            sheet = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)[name]
            sheet.reset_dimensions()
            for row, formatted in zip(cells, sheet.iter_rows(), strict=False):
                for position, (value, cell) in enumerate(zip(row, formatted, strict=False)):
                    if type(value) in (int, float) and _is_percent(cell.number_format or ""):
                        row[position] = f"{text_of(round(100.0 * value, 12))}%"
    except (ValueError, TypeError, LookupError, SyntaxError):
        raise InputError(f"{file.name}: its cells' formats cannot be read. Save it again from Excel.") from None


@cache
def _is_percent(number_format: str) -> bool:
    """Whether the format multiplies by 100. A % in quotes or after a backslash is only printed."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _restore_midnights(rows: Cells, positions: Sequence[int]) -> None:
    """Turns bare dates into midnights in a column that mostly has times, since Calamine drops a time of 00:00."""
    for position in positions:
        bare = [row for row in rows if type(row[position]) is date]
        if bare and len(bare) <= sum(type(row[position]) is datetime for row in rows):
            for row in bare:
                row[position] = datetime.combine(row[position], time())


def _top(cells: Cells) -> list[Row]:
    return [[text_of(cell) for cell in row] for row in cells[:TOP_ROWS]]


def _read(
    cells: Cells, layout: Layout, source: Source, file: InputFile, positions: Sequence[int]
) -> Iterator[pa.Table]:
    def batches() -> Iterator[pa.Table]:
        _restore_midnights(cells[layout.rows_above_data :], positions)
        for start in range(layout.rows_above_data, len(cells), _BATCH_ROWS):
            rows = cells[start : start + _BATCH_ROWS]
            texts = {str(i): pa.array(map(text_of, column), pa.string()) for i, column in enumerate(zip_longest(*rows))}
            yield pa.table({"row_number": np.arange(len(rows)) + start + 1, **texts})

    return table_rows(batches(), {}, layout, positions, source.last_row, file.name)
