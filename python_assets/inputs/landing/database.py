"""Where the raw tables are filled. Landing writes SQL that DuckDB and Spark both run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import duckdb
import pyarrow as pa

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.reading.file_cache import FileCache
from sepsimart.python_assets.inputs.reading.table import TextTable, read_table
from sepsimart.python_assets.study.sources import Source


class LandingDatabase(Protocol):
    def read(self, source: Source, columns: Sequence[str], key: str) -> TextTable: ...

    def rows(self, query: str) -> list[tuple[Any, ...]]: ...

    def table(self, name: str) -> str:
        """A raw table's name in a query."""

    def register(self, name: str, table: pa.Table) -> None: ...

    def insert(self, table: str, query: str) -> None: ...


@dataclass(frozen=True)
class DuckDBLanding:
    connection: duckdb.DuckDBPyConnection
    base: Path
    scratch: Path
    reuses_copies: bool = False
    """True for a scenario, whose columns the study's own landing has left in `scratch`."""
    cache: FileCache | None = None
    land_readings: Callable[[str], None] | None = None
    """Takes the query for `raw_readings`, where an earlier run may have left some of its rows."""

    def read(self, source: Source, columns: Sequence[str], key: str) -> TextTable:
        if source.is_in_catalogue:
            raise InputError(f"{key}.path: a table in Spark's catalogue needs `sepsimart run --engine spark`.")
        return read_table(
            self.connection,
            source,
            columns,
            base=self.base,
            scratch=self.scratch,
            key=key,
            reuses_copy=self.reuses_copies,
            cache=self.cache,
        )

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def table(self, name: str) -> str:
        return name

    def register(self, name: str, table: pa.Table) -> None:
        self.connection.register(name, table)

    def insert(self, table: str, query: str) -> None:
        if table == "raw_readings" and self.land_readings:
            self.land_readings(query)
        else:
            self.connection.execute(f"insert into {table} {query}")
