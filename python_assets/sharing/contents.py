"""What an export holds: every published table, or the shareable form of those that have one."""

import json
import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.sharing.disclosures import DISCLOSURES, shared_form
from sepsimart.python_assets.sharing.shareable import CHANGED_MEANINGS, sharing_rules
from sepsimart.python_assets.suppression.counts import FLAG, MIN_COUNT
from sepsimart.python_assets.warehouse.added_tables import stored_table, with_added_columns
from sepsimart.python_assets.warehouse.tables import Column, Table, declared_tables, published_tables

FORMAT_VERSION = 1
BATCH_ROWS = 100_000
_PRESENTATION = ("labels", "display_units", "conversions")
_PLAIN_TYPES = {
    **{name: name for name in ("boolean", "integer", "bigint", "double", "date", "timestamp")},
    **dict.fromkeys(("tinyint", "smallint"), "integer"),
    **dict.fromkeys(("float", "decimal"), "double"),
    "hugeint": "bigint",  # the type of a sum of whole numbers
}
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
    """Which study and release an export holds. It is stored in the export itself."""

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
    latest_id: str
    """The id of the published release. A shareable form may be of an earlier one. It is not exported."""
    out: Path

    @property
    def why_behind(self) -> str:
        if self.latest_id == self.stamp.release_id:
            return ""
        return (
            f"It describes release {self.stamp.release_id}, as shared before. Release {self.latest_id} is too close to "
            f"one that was shared: a new form needs {MIN_COUNT} patients who differ, or subtraction could expose them."
            " So no change of data or settings since then is in it, other than of labels and display units.\n"
            "For the present results, use `sepsimart report --internal`. If nothing that this study shared has left "
            f"your hands, delete {self.out / DISCLOSURES} and ask again."
        )


Write = Callable[[Contents], None]


def published_table(warehouse: duckdb.DuckDBPyConnection, name: str) -> duckdb.DuckDBPyRelation:
    table = declared_tables()[name]
    return _typed(table, warehouse.table(name), table.column_names).rows


def read_contents(out: Path, warehouse: duckdb.DuckDBPyConnection, *, shareable: bool) -> Contents:
    """The tables to export. A shareable form is recorded as given out, and may be that of an earlier release."""

    def given(table: Table, frame: pd.DataFrame) -> Exported:
        return _typed(
            table, warehouse.from_arrow(pa.Table.from_pandas(frame, preserve_index=False)), list(frame.columns)
        )

    if shareable:
        form = shared_form(out, partial(published_table, warehouse))
        [(settings,)] = warehouse.execute("select settings from release").fetchall()
        form["release"]["settings"] = _presented_as_now(form["release"]["settings"][0], settings)
        tables = [
            given(_with_flag(declared_tables()[name]), form.get(name, pd.DataFrame({FLAG: []})))
            for name in sharing_rules()
        ]
    else:
        [(own,)] = warehouse.execute("select coalesce(own_tables, '') from release").fetchall()
        stored = [with_added_columns(warehouse, table) for table in published_tables()]
        stored += [stored_table(warehouse, name) for name in own.split(", ") if name]
        tables = [_typed(_in_plain_types(table), warehouse.table(table.name), table.column_names) for table in stored]
    tables.sort(key=lambda exported: exported.table.name)
    entries = [
        (table.name, table.description, column.name, column.data_type, column.description)
        for table in (exported.table for exported in tables)
        for column in table.columns
    ]
    dictionary = given(DICTIONARY, pd.DataFrame(entries, columns=DICTIONARY.column_names))
    [release] = (exported.rows for exported in tables if exported.table.name == "release")
    [(study, release_id, published_at)] = release.project("study, release_id, published_at").fetchall()
    [(latest_id,)] = warehouse.execute("select release_id from release").fetchall()
    return Contents(Stamp(study, release_id, shareable), published_at, [dictionary, *tables], latest_id, out)


def _presented_as_now(shared_settings: str, present_settings: str) -> str:
    """A form's settings with the present labels and display units, which tell nothing about any patient.

    A variable that the study has since given another unit or summary keeps those that it had.
    """
    shared, present = json.loads(shared_settings), json.loads(present_settings)
    redefined = {
        name
        for role in ("markers", "covariates", "comparators")
        for name, before in shared.get(role, {}).items()
        if any(present.get(role, {}).get(name, {}).get(key) != before.get(key) for key in ("unit", "take", "of"))
    }
    for key in _PRESENTATION:
        kept = {name: value for name, value in shared.get(key, {}).items() if name in redefined}
        shared[key] = kept | {name: value for name, value in present.get(key, {}).items() if name not in redefined}
    return json.dumps(shared)


def _typed(table: Table, rows: duckdb.DuckDBPyRelation, found: Container[str]) -> Exported:
    names = {name: quoted(name, '"') for name in table.column_names}
    casts = (f"{names[c.name] if c.name in found else 'null'}::{c.data_type} as {names[c.name]}" for c in table.columns)
    return Exported(table, rows.project(", ".join(casts)))


def _in_plain_types(table: Table) -> Table:
    """The user's models can have any of DuckDB's types. Those that not every destination has become text."""

    def plain(column: Column) -> Column:
        without_digits = re.sub(r"\([\d, ]+\)$", "", column.data_type.lower())
        return replace(column, data_type=_PLAIN_TYPES.get(without_digits, "varchar"))

    return replace(table, columns=tuple(map(plain, table.columns)))


def _with_flag(table: Table) -> Table:
    columns = [
        replace(column, description=CHANGED_MEANINGS.get(f"{table.name}.{column.name}", column.description))
        for column in table.columns
    ]
    return replace(table, columns=(*columns, Column(FLAG, "boolean", CHANGED_MEANINGS[FLAG])))
