"""Reads a table whose layout is published. A Parquet file's numbers and times never become text on the way."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import duckdb
from duckdb.sqltypes import DuckDBPyType

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.cells import INTEGERS, ZONED, as_number, as_text
from sepsimart.python_assets.inputs.reading.file_cache import FileCache
from sepsimart.python_assets.inputs.reading.files import find_files
from sepsimart.python_assets.inputs.reading.formats import PARQUET, format_of
from sepsimart.python_assets.inputs.reading.header import Header
from sepsimart.python_assets.inputs.reading.parquet import damaged, numbers_by_schema, parquet_scan
from sepsimart.python_assets.inputs.reading.table import read_table
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.sources import Source

Kind = Literal["id", "text", "untrimmed", "bigint", "double", "timestamp"]
_UNREADABLE = re.compile(r"unreadable (\w+) (\w+) (\d+) (\d+)")


@dataclass(frozen=True)
class TypedTable:
    relation: str
    """A temporary view of `file_number`, `row_number` and the columns. A cell is parsed only if its row is used."""
    files: tuple[str, ...]
    n_rows: int

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns the failure of a query on the view into a message that quotes no cell."""
        try:
            yield
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            if found := _UNREADABLE.search(str(error)):
                column, kind, file, row = found.groups()
                expected = "a time such as 2180-07-23 14:00:00" if kind == "timestamp" else "a number"
                raise InputError(
                    f"{self.files[int(file)]}, row {row}: {column!r} is not {expected}. Copy the file again from its "
                    "source; for files in a layout of your own, use `format: tables`."
                ) from None
            if "No space left" in str(error):
                raise
            raise damaged(self.files[0]) from None


def read_typed(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    columns: Mapping[str, Kind],
    *,
    base: Path,
    scratch: Path,
    key: str,
    reuses_copy: bool = False,
    cache: FileCache | None = None,
) -> TypedTable:
    """Reads the named columns, and no others. Only a column of text may have a name that the user gave."""
    files = find_files(source, base, key)
    if all(format_of(file, source) is PARQUET for file in files):
        names, scans = tuple(file.name for file in files), []
        for schema, numbers in numbers_by_schema(files).items():
            positions = Header.of(schema.names).positions(list(columns), names[numbers[0]])
            cells = "".join(f", {quoted(schema.names[at], chr(34))} as c{i}" for i, at in enumerate(positions))
            scans.append(
                f"(select {numbers}[cast(file_index as integer) + 1] as file_number, "
                f"file_row_number + 1 as row_number{cells} from {parquet_scan([files[n] for n in numbers])})"
            )
    else:
        text = read_table(
            connection, source, list(columns), base=base, scratch=scratch, key=key, reuses_copy=reuses_copy, cache=cache
        )
        names, scans = text.files, [text.relation]
    table = TypedTable(f"typed_{key}", names, 0)
    with table.reading():
        selects = " union all ".join(_typed_select(connection, scan, columns) for scan in scans)
        connection.execute(f"create or replace temp view {table.relation} as {selects}")
        [(n_rows,)] = connection.execute(f"select count(*) from {table.relation}").fetchall()
    return TypedTable(table.relation, names, n_rows)


def _typed_select(connection: duckdb.DuckDBPyConnection, scan: str, columns: Mapping[str, Kind]) -> str:
    stored = connection.sql(f"from {scan}").types[2:]
    cells = (
        f"{_typed(f'c{i}', stored[i], name, kind)} as {quoted(name, chr(34))}"
        for i, (name, kind) in enumerate(columns.items())
    )
    return f"select file_number, row_number, {', '.join(cells)} from {scan}"


def _typed(cell: str, stored: DuckDBPyType, name: str, kind: Kind) -> str:
    if kind == "text":
        return as_text(cell, stored)
    if kind == "untrimmed":  # trimming every cell of a large table takes as long as reading it
        return f"cast({cell} as varchar)"
    if kind == "double" and (number := as_number(cell, stored)):
        return f"case when isfinite({cell}) then {number} end"
    if stored.id in INTEGERS and kind != "timestamp":
        return f"cast({cell} as varchar)" if kind == "id" else cell
    if kind == "timestamp" and stored.id.startswith(("timestamp", "date")):
        in_utc = f"make_timestamp(epoch_us(cast({cell} as timestamptz)))"
        return in_utc if stored.id in ZONED else f"cast({cell} as timestamp)"
    text = f"nullif(nullif({as_text(cell, stored)}, 'NA'), 'NULL')"
    if kind == "id":
        return f"regexp_replace({text}, '[.]0$', '')"
    if kind == "bigint":
        return f"try_cast({text} as bigint)"
    fault = f"error(concat('unreadable {name} {kind} ', file_number, ' ', row_number))"
    return f"case when {text} is not null then coalesce(try_cast({text} as {kind}), {fault}) end"
