"""What an export holds: every published table, or the shareable form of those that have one."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import duckdb
import pandas as pd
import pyarrow as pa

from sepsimart.orchestration.tables import Column, Table, declared_tables, published_tables
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.sharing.shareable import CHANGED_MEANINGS, shareable_tables
from sepsimart.python_assets.sharing.sheet import FLAG

FORMAT_VERSION = 1
BATCH_ROWS = 100_000
DICTIONARY = Table(
    "data_dictionary",
    "One row per column of this export.",
    (
        Column("table_name", "varchar", "The table."),
        Column("table_description", "varchar", "What its rows are."),
        Column("column_name", "varchar", "The column."),
        Column("data_type", "varchar", "Its type in the warehouse."),
        Column("description", "varchar", "What it holds."),
    ),
    topic="export",
    is_source=True,
    meta={},
)


@dataclass(frozen=True)
class Stamp:
    """What a destination holds. It is stored with the export, so nothing else has to remember."""

    study: str
    release_id: str
    shareable: bool
    format_version: int = FORMAT_VERSION

    def require_replaceable(self, held: "Stamp | None", place: str) -> None:
        if held is None:
            return
        if held.format_version > FORMAT_VERSION:
            raise InputError(f"{place}: a newer sepsimart wrote the export there. Upgrade sepsimart.")
        if held.study != self.study:
            raise InputError(f"{place} holds the export of the study {held.study!r}. Use another destination.")
        if held.shareable and not self.shareable:
            raise InputError(
                f"{place} holds a shareable export, and its readers would get patient data. "
                "Ask for a shareable export again, or use another destination."
            )


@dataclass(frozen=True)
class Exported:
    table: Table
    rows: duckdb.DuckDBPyRelation

    @cached_property
    def schema(self) -> pa.Schema:
        return self.rows.limit(0).to_arrow_table().schema

    def batches(self) -> Iterator[pa.RecordBatch]:
        yield from self.rows.to_arrow_reader(BATCH_ROWS)


@dataclass(frozen=True)
class Contents:
    stamp: Stamp
    published_at: datetime
    tables: list[Exported]


Write = Callable[[Contents], None]


def read_stamp(warehouse: duckdb.DuckDBPyConnection, *, shareable: bool) -> Stamp:
    [(study, release_id)] = warehouse.execute("select study, release_id from release").fetchall()
    return Stamp(study, release_id, shareable)


def read_contents(warehouse: duckdb.DuckDBPyConnection, *, shareable: bool) -> Contents:
    """A table or column that an older warehouse lacks is there and empty, as one is whose analysis did not run."""
    present = set(warehouse.execute("select table_name, column_name from duckdb_columns()").fetchall())

    def published(table: Table) -> Exported:
        found = {column for column in table.column_names if (table.name, column) in present}
        rows = warehouse.table(table.name) if found else warehouse.sql("select 1 where false")
        return _typed(table, rows, found)

    def given(table: Table, frame: pd.DataFrame) -> Exported:
        return _typed(
            table, warehouse.from_arrow(pa.Table.from_pandas(frame, preserve_index=False)), list(frame.columns)
        )

    if shareable:
        frames = shareable_tables(lambda name: published(declared_tables()[name]).rows.df())
        tables = [given(_with_flag(declared_tables()[name]), frame) for name, frame in frames.items()]
    else:
        tables = [published(table) for table in published_tables()]
    tables.sort(key=lambda exported: exported.table.name)
    entries = [
        (table.name, table.description, column.name, column.data_type, column.description)
        for table in (exported.table for exported in tables)
        for column in table.columns
    ]
    dictionary = given(DICTIONARY, pd.DataFrame(entries, columns=DICTIONARY.column_names))
    [(published_at,)] = warehouse.execute("select published_at from release").fetchall()
    return Contents(read_stamp(warehouse, shareable=shareable), published_at, [dictionary, *tables])


def _typed(table: Table, rows: duckdb.DuckDBPyRelation, found: Container[str]) -> Exported:
    values = {name: f'"{name}"' if name in found else "null" for name in table.column_names}
    casts = (f'{values[column.name]}::{column.data_type} as "{column.name}"' for column in table.columns)
    return Exported(table, rows.project(", ".join(casts)))


def _with_flag(table: Table) -> Table:
    columns = [
        replace(column, description=CHANGED_MEANINGS.get(f"{table.name}.{column.name}", column.description))
        for column in table.columns
    ]
    return replace(table, columns=(*columns, Column(FLAG, "boolean", CHANGED_MEANINGS[FLAG])))
