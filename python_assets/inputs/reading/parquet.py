"""Parquet files, which DuckDB streams in place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from glob import escape
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.cells import as_text, private_connection, text_columns, text_rows, texts_of
from sepsimart.python_assets.inputs.reading.files import InputFile
from sepsimart.python_assets.inputs.reading.header import Header, OpenTable
from sepsimart.python_assets.inputs.reading.typed_readings import number_columns, typed_times
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.cohort import Measurements
from sepsimart.python_assets.study.sources import Source


class TextQuery(NamedTuple):
    sql: str
    of_text: Sequence[int]
    """The columns that are stored as text, and not as numbers or times."""
    has_time_columns: bool = False
    has_number_columns: bool = False


def damaged(name: str) -> InputError:
    return InputError(f"{name}: it is not a whole Parquet file. Export or copy it again.")


def schema_of(file: InputFile) -> pa.Schema:
    try:
        return pq.read_schema(file.path).remove_metadata()
    except (pa.ArrowException, OSError):
        raise damaged(file.name) from None


def zones_of(schema: pa.Schema) -> dict[int, str]:
    return {i: kind.tz for i, kind in enumerate(schema.types) if pa.types.is_timestamp(kind) and kind.tz}


def parquet_scan(files: Sequence[InputFile]) -> str:
    paths = ", ".join(quoted(escape(str(file.path.absolute()))) for file in files)
    return f"read_parquet([{paths}], hive_partitioning = false)"


def open_parquet(file: InputFile, source: Source, columns: Sequence[str]) -> OpenTable:
    def read(positions: Sequence[int]) -> Iterator[pa.Table]:
        try:
            with private_connection() as connection, pq.ParquetFile(file.path) as parquet:
                first = 1
                for batch in parquet.iter_batches():
                    rows = connection.from_arrow(pa.table(batch))
                    yield text_rows(rows, positions, first, zones_of(batch.schema)).to_arrow_table()
                    first += len(batch)
        except (duckdb.Error, pa.ArrowException, OSError):
            raise damaged(file.name) from None

    return OpenTable(Header.of(schema_of(file).names), read)


def _texts(table: duckdb.DuckDBPyRelation, schema: pa.Schema) -> list[str]:
    """SQL for each column's text. Arrow stores a duration as a whole number, whose unit DuckDB does not read."""
    texts = texts_of(table, zones_of(schema))
    for position, field in enumerate(schema):
        if pa.types.is_duration(field.type):
            per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[field.type.unit]
            column = quoted(table.columns[position], '"')
            texts[position] = as_text(f"to_seconds({column} / {per_second})", duckdb.sqltype("interval"))
    return texts


def numbers_by_schema(files: Sequence[InputFile]) -> dict[pa.Schema, list[int]]:
    by_schema = defaultdict(list)
    for number, file in enumerate(files):
        by_schema[schema_of(file)].append(number)
    return by_schema


def parquet_query(
    connection: duckdb.DuckDBPyConnection, files: Sequence[InputFile], source: Source, columns: Sequence[str]
) -> TextQuery:
    """Files of different types are scanned apart, so that float32 keeps its digits."""
    queries, of_text = [], set()
    time = source.time_column if isinstance(source, Measurements) and source.time_column in columns else None
    for schema, numbers in numbers_by_schema(files).items():
        positions = Header.of(schema.names).positions(columns, files[numbers[0]].name)
        scan = parquet_scan([files[number] for number in numbers])
        stored = connection.sql(f"from {scan}")
        cells, texts = [quoted(name, '"') for name in stored.columns], _texts(stored, schema)
        of_text |= {i for i, position in enumerate(positions) if not pa.types.is_primitive(schema.types[position])}
        selected = text_columns(texts, positions)
        if time and isinstance(source, Measurements):
            at = positions[columns.index(time)]
            selected += f", {typed_times(source, cells[at], stored.types[at], zones_of(schema).get(at), texts[at])}"
        if isinstance(source, Measurements):
            for i, at in enumerate(positions):
                selected += f", {number_columns(f'c{i}', cells[at], stored.types[at], texts[at])}"
        query = (
            f"select {numbers}[cast(file_index as integer) + 1] as file_number, file_row_number + 1 as row_number"
            f"{selected} from {scan}"
        )
        # The hash reads every mapped cell, so that a damaged file fails here and not in a later step.
        mapped, mapped_texts = (", ".join(of[at] for at in positions) or "null" for of in (cells, texts))
        read_once = f"select bool_or(coalesce({mapped_texts}) is null), max(hash({mapped})) from {scan}"
        [(could_be_empty, _)] = connection.execute(read_once).fetchall()
        # The unmapped columns are scanned only if some row could be empty.
        queries.append(f"{query} where coalesce({', '.join(texts)}) is not null" if could_be_empty else query)
    return TextQuery(" union all ".join(queries), sorted(of_text), bool(time), isinstance(source, Measurements))
