"""One Excel workbook, with a sheet for each table."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from sepsimart.orchestration.exports.staging import staging
from sepsimart.python_assets.disk import move_in
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.contents import Contents, Exported, Stamp, Write

MAX_ROWS = 1_048_575
"""Below the header."""
MAX_CELLS = 200_000_000
"""About a gigabyte of file, and twenty minutes of writing."""
MAX_NAME = 31
MAX_CHARACTERS = 32_767
FIRST_YEAR = 1901
AUTHOR = "sepsimart"
DATE_FORMATS = {"timestamp": "yyyy-mm-dd hh:mm:ss", "date": "yyyy-mm-dd"}


@dataclass(frozen=True)
class Workbook:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def holds(self, stamp: Stamp) -> bool:
        return self._stamp() == stamp

    @contextmanager
    def lock(self) -> Iterator[Write]:
        with staging(self.path.parent) as scratch:
            yield partial(self._write, scratch)

    def _write(self, scratch: Path, contents: Contents) -> None:
        stamp, file = contents.stamp, scratch / "export.xlsx"
        stamp.require_replaceable(self._stamp(), str(self))
        if (n_cells := sum(math.prod(exported.rows.shape) for exported in contents.tables)) > MAX_CELLS:
            raise InputError(
                f"{self}: this release has {n_cells:,} cells, and a workbook may have {MAX_CELLS:,}. "
                "Export Parquet or CSV to a folder, or only the shareable tables to a workbook."
            )
        try:
            with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
                book.set_properties({"title": stamp.study, "author": AUTHOR, "created": contents.published_at})
                book.set_custom_property("release_id", stamp.release_id)
                book.set_custom_property("shareable", stamp.shareable)
                book.set_custom_property("format_version", stamp.format_version)
                for exported in contents.tables:
                    _write_table(book, exported)
        except FileCreateError as error:
            raise error.args[0] from None
        move_in(file, self.path)

    def _stamp(self) -> Stamp | None:
        """The existing workbook's stamp. One that was saved again, and so has a new `modified` time, is refused."""
        if not self.path.exists():
            return None
        try:
            with ZipFile(self.path) as archive:
                core, custom = (ElementTree.fromstring(archive.read(f"docProps/{n}.xml")) for n in ("core", "custom"))
            facts = {entry.tag.rpartition("}")[2]: entry.text or "" for entry in core}
            facts |= {entry.attrib["name"]: entry[0].text or "" for entry in custom}
            if facts["creator"] == AUTHOR and facts["created"] == facts["modified"]:
                shareable = facts["shareable"] == "true"
                return Stamp(facts["title"], facts["release_id"], shareable, int(facts["format_version"]))
        except (OSError, BadZipFile, LookupError, ValueError, ElementTree.ParseError):
            pass
        raise InputError(f"{self} is not an export, or has been saved since. Move it away, or use another name.")


def sheet_name(table: str, part: int) -> str:
    suffix = f" ({part})" if part > 1 else ""
    return table[: MAX_NAME - len(suffix)] + suffix


def _write_table(book: Any, exported: Exported) -> None:
    """A table that is too long for a sheet goes on in the next."""
    table, bold = exported.table, book.add_format({"bold": True})
    formats = [
        book.add_format({"num_format": DATE_FORMATS.get(column.data_type, "General")}) for column in table.columns
    ]
    rows = chain.from_iterable(
        zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in exported.batches()
    )
    first = list(islice(rows, 1))
    for part in count(1):
        sheet = book.add_worksheet(sheet_name(table.name, part))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(formats) - 1, 20)
        for position, name in enumerate(table.column_names):
            sheet.write_string(0, position, name, bold)
        for number, row in enumerate(chain(first, islice(rows, MAX_ROWS - 1)), start=1):
            for position, value in enumerate(row):
                if value is not None:
                    _write_cell(sheet, (number, position), value, formats[position])
        if not (first := list(islice(rows, 1))):
            return


def _write_cell(sheet: Any, place: tuple[int, int], value: object, cell_format: object) -> None:
    """Writes a value by its type, because the library's own `write` turns text into formulas and links."""
    if isinstance(value, bool):
        sheet.write_boolean(*place, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(*place, value)
    elif isinstance(value, date) and value.year >= FIRST_YEAR:
        sheet.write_datetime(*place, value, cell_format)
    elif len(text := str(value)) > MAX_CHARACTERS:
        sheet.write_string(*place, f"({len(text):,} characters, too long for a cell; the other formats hold it)")
    elif text.startswith("<r>") and text.endswith("</r>"):
        # The library would copy this into the sheet's XML unescaped.
        sheet.write_rich_string(*place, text[0], text[1], text[2:])
    else:
        sheet.write_string(*place, text)
