"""Reads a study's tables as text in Spark. Parquet files and catalogue tables never pass through Python."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession, types
from pyspark.sql import functions as sql

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.reading.cells import LARGEST_EXACT, SPACES, looks_grouped
from sepsimart.python_assets.inputs.reading.files import InputFile, find_files
from sepsimart.python_assets.inputs.reading.formats import PARQUET, format_of
from sepsimart.python_assets.inputs.reading.header import Header
from sepsimart.python_assets.inputs.reading.parquet import schema_of, zones_of
from sepsimart.python_assets.inputs.reading.table import TextTable
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.sources import Source


@dataclass(frozen=True)
class SparkLanding:
    spark: SparkSession
    schema: str
    local: DuckDBLanding

    def read(self, source: Source, columns: Sequence[str], key: str) -> TextTable:
        names: tuple[str, ...]
        if source.is_in_catalogue:
            text, names = self._catalogue_text(str(source.table), columns, key), (str(source.table),)
        elif _spark_reads(files := find_files(source, self.local.base, key), source):
            text, names = self._parquet_text(files, columns), tuple(file.name for file in files)
        else:
            table = self.local.read(source, columns, key)
            rows = self.local.connection.table(table.relation)
            texts = (name for name in rows.columns if not re.fullmatch(r"c\d+_(number|text)", name))
            self.register(table.relation, rows.select(*texts).to_arrow_table())
            return replace(table, has_number_columns=False)
        text, n_rows = _composed(text)
        text.createOrReplaceTempView(f"text_of_{key}")
        return TextTable(f"text_of_{key}", names, n_rows)

    def column_names(self, source: Source) -> list[str]:
        """The column names of a catalogue table; none for any other source."""
        return self._table(str(source.table)).columns if source.is_in_catalogue else []

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self.spark.sql(query).collect()]

    def table(self, name: str) -> str:
        return f"{self.schema}.{name}"

    def register(self, name: str, table: pa.Table) -> None:
        self.spark.createDataFrame(table).createOrReplaceTempView(name)

    def insert(self, table: str, query: str) -> None:
        self.spark.sql(f"insert into {self.schema}.{table} {query}")

    def _table(self, name: str) -> DataFrame:
        return self.spark.table(".".join(quoted(part, "`") for part in name.split(".")))

    def _catalogue_text(self, name: str, columns: Sequence[str], key: str) -> DataFrame:
        try:
            table = self._table(name)
            positions = Header.of(table.columns).positions(columns, name)
        except AnalysisException:
            raise InputError(f"{key}.table: Spark's catalogue has no table {name!r}. Check its name.") from None
        # A catalogue table has no order, so these numbers only tell its rows apart.
        numbers = [sql.lit(0), sql.monotonically_increasing_id() + 1]
        zoned = [i for i, field in enumerate(table.schema) if isinstance(field.dataType, types.TimestampType)]
        return _as_text(table.select("*", *numbers), positions, nanoseconds=(), zoned=zoned)

    def _parquet_text(self, files: Sequence[InputFile], columns: Sequence[str]) -> DataFrame:
        schema, paths = schema_of(files[0]), [file.path.absolute() for file in files]
        table = self.spark.read.parquet(*(re.sub(r"([][{}*?\\])", r"\\\1", str(path)) for path in paths))
        numbers = {path.resolve(): number for number, path in enumerate(paths)}
        uris = [uri for [uri] in table.select("_metadata.file_path").distinct().collect()]
        by_uri = sql.create_map(
            *(sql.lit(x) for uri in uris for x in (uri, numbers[Path(unquote(urlparse(uri).path)).resolve()]))
        )
        numbered = table.select("*", by_uri[sql.col("_metadata.file_path")], sql.col("_metadata.row_index") + 1)
        nanoseconds = [i for i, field in enumerate(schema) if pa.types.is_timestamp(field.type)]
        return _as_text(
            numbered, Header.of(schema.names).positions(columns, files[0].name), nanoseconds, list(zones_of(schema))
        )


def _spark_reads(files: Sequence[InputFile], source: Source) -> bool:
    """Whether these are Parquet files of one schema that Spark reads as DuckDB does. Any others go through DuckDB."""
    # Spark skips files whose names start with _ or a dot, taking them for its own bookkeeping.
    if any(file.path.name.startswith(("_", ".")) for file in files):
        return False
    if not all(format_of(file, source) is PARQUET and not file.named_cells for file in files):
        return False
    schemas = {schema_of(file) for file in files}
    schema = schemas.pop()
    if schemas or set(zones_of(schema).values()) - {"UTC"}:
        return False
    if len({name.lower() for name in schema.names}) < len(schema):
        return False
    return not any(pa.types.is_duration(kind) or pa.types.is_time(kind) for kind in schema.types)


def _composed(text: DataFrame) -> tuple[DataFrame, int]:
    """The cells in Unicode's NFC, for which Spark has no function, and the number of rows. Few texts ever change."""
    cells = text.columns[2:]
    # No character below U+0300 is changed by NFC.
    doubtful = (sql.collect_set(sql.when(sql.col(cell).rlike(r"[^\x00-\u02ff]"), sql.col(cell))) for cell in cells)
    [(n_rows, *found)] = text.agg(sql.count("*"), *doubtful).collect()
    forms = {written: unicodedata.normalize("NFC", written) for texts in found for written in texts}
    changed: dict[Any, Any] = {written: composed for written, composed in forms.items() if written != composed}
    return text.replace(changed, subset=cells) if changed else text, n_rows


def _as_text(
    numbered: DataFrame, positions: Sequence[int], nanoseconds: Sequence[int], zoned: Sequence[int]
) -> DataFrame:
    """The mapped columns as text. `numbered` ends with the file and row numbers. No header reaches SQL."""
    names = [f"p{position}" for position in range(len(numbered.columns) - 2)]
    table = numbered.toDF(*names, "file_number", "row_number")
    texts = [_text(name, table.schema[name].dataType, position in nanoseconds) for position, name in enumerate(names)]
    for position in zoned:
        texts[position] = sql.concat(texts[position], sql.lit("+00:00"))
    mapped = (texts[position].alias(f"c{i}") for i, position in enumerate(positions))
    return table.where(sql.coalesce(*texts).isNotNull()).select("file_number", "row_number", *mapped)


def _trailing_zero(name: str) -> Column:
    return sql.expr(f"if({looks_grouped(name)}, '0', '')")


def _text(name: str, kind: types.DataType, is_timestamp: bool) -> Column:
    """Gives the same text as `as_text` in reading/cells.py does for DuckDB."""
    cell = sql.col(name)
    if is_timestamp and isinstance(kind, types.LongType):
        return sql.timestamp_micros(sql.expr(f"{name} div 1000")).cast("string")
    if isinstance(kind, types.FloatType | types.DoubleType):
        is_whole = (cell == sql.rint(cell)) & (sql.abs(cell) <= LARGEST_EXACT[kind.typeName()])
        text = sql.concat(cell.cast("string"), _trailing_zero(name))
        return sql.when(is_whole, cell.cast("bigint").cast("string")).when(~sql.isnan(cell), text)
    if isinstance(kind, types.DecimalType):
        return sql.concat(sql.regexp_replace(cell.cast("string"), r"\.0*$|(\.\d*[1-9])0+$", "$1"), _trailing_zero(name))
    return sql.nullif(sql.btrim(cell.cast("string"), sql.lit(SPACES)), sql.lit(""))
