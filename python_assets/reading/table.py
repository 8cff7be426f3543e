"""The way in: a study file's source becomes a relation of text."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.reading.cells import SPACES, quoted
from sepsimart.python_assets.reading.files import InputFile, find_files
from sepsimart.python_assets.reading.header import Header
from sepsimart.python_assets.reading.parquet import parquet_query
from sepsimart.python_assets.study.sources import Source


@dataclass(frozen=True)
class TextTable:
    relation: str
    """A temporary view of `file_number`, `row_number` and the text columns `c0`, `c1`, ... It needs `scratch`."""
    files: tuple[str, ...]
    """What to call each file in a message, by `file_number`."""
    n_rows: int


def input_files(source: Source, base: Path, key: str = "input") -> list[Path]:
    """The files that a source reads now; none for a table on a server."""
    return [file.path for file in find_files(source.path, base, key)]


def read_table(
    connection: duckdb.DuckDBPyConnection,
    source: Source,
    columns: Sequence[str],
    *,
    base: Path,
    scratch: Path,
    key: str,
) -> TextTable:
    """Reads the named columns, and no others, as trimmed text. A blank cell is NULL, and an empty row is no row."""
    files = find_files(source.path, base, key)
    if files[0].path.suffix.lower() == ".parquet":
        query = parquet_query(connection, files, columns)
    else:
        scratch.mkdir(parents=True, exist_ok=True)
        copy = scratch.absolute() / f"{key}.parquet"
        tables = [_read_delimited(file, number, columns) for number, file in enumerate(files)]
        pq.write_table(pa.concat_tables(tables), copy)
        query = f"from read_parquet({quoted(str(copy))}, hive_partitioning = false)"
    relation = f"text_of_{key}"
    connection.execute(f"create or replace temporary view {relation} as {query}")
    [(n_rows,)] = connection.execute(f"select count(*) from {relation}").fetchall()
    return TextTable(relation, tuple(file.name for file in files), n_rows)


def _read_delimited(file: InputFile, number: int, columns: Sequence[str]) -> pa.Table:
    try:
        line = pa.input_stream(file.path).read(1 << 20).splitlines()[0].decode("utf-8-sig")
        separator = max(",;\t|", key=line.count)
        names = next(csv.reader([line], delimiter=separator))
        fields = [str(position) for position in range(len(names))]
        table = arrow_csv.read_csv(
            file.path,
            arrow_csv.ReadOptions(column_names=fields, skip_rows=1),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False, newlines_in_values=True),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(fields, pa.string())),
        )
    except (pa.ArrowException, OSError, UnicodeError, IndexError):
        raise InputError(f"{file.name}: not a CSV file in UTF-8 with as many fields in each row as headers.") from None
    trimmed = [pc.utf8_trim(column, SPACES) for column in table.columns]
    cells = [pc.if_else(pc.equal(column, ""), None, column) for column in trimmed]
    positions = Header(names).positions(columns, file.name)
    numbers = {"file_number": np.full(len(table), number), "row_number": np.arange(len(table)) + 2}
    mapped = pa.table(numbers | {f"c{i}": cells[position] for i, position in enumerate(positions)})
    return mapped.filter(pc.is_valid(pc.coalesce(*cells)))
