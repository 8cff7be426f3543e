"""Reads a study's table, in any format, as a DuckDB view of text columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.file_cache import FileCache
from sepsimart.python_assets.inputs.reading.files import InputFile, find_files
from sepsimart.python_assets.inputs.reading.formats import PARQUET, format_of
from sepsimart.python_assets.inputs.reading.limits import MAX_CELL_CHARACTERS
from sepsimart.python_assets.inputs.reading.parquet import TextQuery, damaged, parquet_query
from sepsimart.python_assets.inputs.reading.text_copy import copy_of, copy_query, write_copy
from sepsimart.python_assets.study.sources import Source


@dataclass(frozen=True)
class TextTable:
    relation: str
    """A temporary view of `file_number`, `row_number` and the text columns `c0`, `c1`, ... It needs `scratch`."""
    files: tuple[str, ...]
    """What to call each file in a message, by `file_number`."""
    n_rows: int
    has_time_columns: bool = False
    """Whether the view also has the readings' TIME_COLUMNS."""
    has_number_columns: bool = False
    """Whether it also has each column as `c0_number` and `c0_text`, and so on."""


def input_files(source: Source, base: Path, key: str = "input") -> list[Path]:
    """The files that a source reads now; none for a table on a server."""
    return (
        [] if source.is_on_server or source.is_in_catalogue else [file.path for file in find_files(source, base, key)]
    )


def read_table(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    columns: Sequence[str],
    *,
    base: Path,
    scratch: Path,
    key: str,
    reuses_copy: bool = False,
    cache: FileCache | None = None,
) -> TextTable:
    """Reads the named columns, and no others, as trimmed text. A blank cell is NULL, and an empty row is no row.

    With `reuses_copy`, they come from the copy that an earlier call left in `scratch`, if there is one.
    """
    files = find_files(source, base, key)
    relation = f"text_of_{key}"
    if all(format_of(file, source) is PARQUET and not file.named_cells for file in files):
        try:
            query = parquet_query(connection, files, source, columns)
            return _declare(connection, relation, query, files, columns)
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except duckdb.Error:
            raise damaged(source.path) from None
    copy = copy_of(key, scratch)
    if not (reuses_copy and copy.exists()):
        write_copy(copy, files, source, columns, cache)
    query = TextQuery(copy_query(copy, columns), range(len(columns)))
    return _declare(connection, relation, query, files, columns)


def _declare(
    connection: duckdb.DuckDBPyConnection,
    relation: str,
    query: TextQuery,
    files: Sequence[InputFile],
    columns: Sequence[str],
) -> TextTable:
    """Makes the view, and refuses a cell that is too long."""
    # NFC joins each accent to its letter, which macOS may store apart.
    texts = [f"c{i}" for i in query.of_text] + ["raw_time"] * query.has_time_columns
    texts += [f"c{i}_text" for i in query.of_text if query.has_number_columns]
    composed = f"replace ({', '.join(f'nfc_normalize({text}) as {text}' for text in texts)})" if texts else ""
    connection.execute(f"create or replace temp view {relation} as select * {composed} from ({query.sql})")
    longest = "".join(f", max(length(c{i}))" for i in query.of_text)
    [(n_rows, *lengths)] = connection.execute(f"select count(*){longest} from {relation}").fetchall()
    for i, length in zip(query.of_text, lengths, strict=True):
        if (length or 0) > MAX_CELL_CHARACTERS:
            first = f"select file_number, row_number from {relation} where length(c{i}) = {length} limit 1"
            [(file_number, row_number)] = connection.execute(first).fetchall()
            raise InputError(
                f"{files[file_number].name}, row {row_number}: a cell of {columns[i]!r} has {length:,} characters, "
                f"and the limit is {MAX_CELL_CHARACTERS:,}. Check that this is the right column."
            )
    names = tuple(file.name for file in files)
    return TextTable(relation, names, n_rows, query.has_time_columns, query.has_number_columns)
