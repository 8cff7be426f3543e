"""Reads a study's table, in any format, as a DuckDB view of text columns."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from glob import escape
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.files import InputFile, find_files
from sepsimart.python_assets.inputs.reading.formats import PARQUET, format_of
from sepsimart.python_assets.inputs.reading.header import folded
from sepsimart.python_assets.inputs.reading.limits import MAX_CELL_CHARACTERS
from sepsimart.python_assets.inputs.reading.parquet import TextQuery, damaged, parquet_query
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.sources import Source

_ROW_GROUP_ROWS = 120_000


@dataclass(frozen=True)
class TextTable:
    relation: str
    """A temporary view of `file_number`, `row_number` and the text columns `c0`, `c1`, ... It needs `scratch`."""
    files: tuple[str, ...]
    """What to call each file in a message, by `file_number`."""
    n_rows: int
    has_time_columns: bool = False
    """Whether the view also has the readings' TIME_COLUMNS."""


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
    scratch.mkdir(parents=True, exist_ok=True)
    copy = copy_of(key, scratch)
    if not (reuses_copy and copy.exists()):
        _write_copy(copy, files, source, columns)
    copied = json.loads(pq.read_schema(copy).metadata[b"columns"])
    cells = "".join(f", c{copied.index(column)} as c{i}" for i, column in enumerate(columns))
    scan = f"read_parquet({quoted(escape(str(copy)))}, hive_partitioning = false)"
    query = TextQuery(f"select file_number, row_number{cells} from {scan}", range(len(columns)))
    return _declare(connection, relation, query, files, columns)


def copy_of(key: str, scratch: Path) -> Path:
    """Where the columns that were read are kept during the run. Parquet files need no copy."""
    return scratch.absolute() / f"text_of_{key}.parquet"


def _write_copy(copy: Path, files: Sequence[InputFile], source: Source, columns: Sequence[str]) -> None:
    texts = [(f"c{i}", pa.string()) for i in range(len(columns))]
    numbers = [("file_number", pa.int32()), ("row_number", pa.int64())]
    schema = pa.schema([*numbers, *texts], {"columns": json.dumps(list(columns))})
    pending, n_pending = [], 0
    with pq.ParquetWriter(copy, schema) as writer:
        for number, file in enumerate(files):
            for arrays in _text_of_file(file, source, columns):
                file_number = pa.repeat(pa.scalar(number, pa.int32()), len(arrays[0]))
                pending.append(pa.table([file_number, *arrays], schema=schema))
                n_pending += len(file_number)
                if n_pending >= _ROW_GROUP_ROWS:
                    writer.write_table(pa.concat_tables(pending))
                    pending, n_pending = [], 0
        writer.write_table(pa.concat_tables([schema.empty_table(), *pending]))


def _text_of_file(file: InputFile, source: Source, columns: Sequence[str]) -> Iterator[list[pa.Array]]:
    """Batches of the row numbers and the columns, some of which may come from the file's name."""
    named = {folded(name): pa.scalar(cell or None, pa.string()) for name, cell in file.named_cells.items()}
    inside = [column for column in dict.fromkeys(columns) if folded(column) not in named]
    table = format_of(file, source).open(file, source, inside)
    for rows in table.read(table.header.positions(inside, file.name)):
        cells = dict(zip(inside, rows.columns[1:], strict=True))
        yield [
            rows["row_number"],
            *(cells[c] if c in cells else pa.repeat(named[folded(c)], len(rows)) for c in columns),
        ]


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
    return TextTable(relation, tuple(file.name for file in files), n_rows, query.has_time_columns)
