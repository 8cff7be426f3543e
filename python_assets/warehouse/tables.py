"""Every table's columns and descriptions, from the dbt YAML files: the one schema behind writing, comments and docs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from sepsimart.python_assets.errors import SepsimartError

PACKAGE = Path(str(files("sepsimart")))


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str
    description: str
    if_absent: str = "null"
    """SQL for its value in an older warehouse that lacks it, from the table's other columns."""
    added_by_mart: bool = False
    """True where SQL derives it, so that the parts which Python writes lack it."""


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    topic: str
    """The name of the YAML file that declares it, or of the analysis whose folder holds that file."""
    is_source: bool
    """Python writes a source; dbt builds the others."""
    meta: dict[str, Any]
    source: str = ""
    """The name of the dbt source that lists it, if it is one."""

    @property
    def analysis(self) -> str | None:
        """The analysis that fills it, and without which it is empty. None where it belongs to no analysis."""
        return self.meta.get("analysis")

    @property
    def is_published(self) -> bool:
        return bool(self.meta.get("published"))

    def starts_empty(self, *, has_records: bool) -> bool:
        """Whether a run makes it without dbt: Python writes it, or it is a clinical table that this study lacks."""
        return self.is_source or (bool(self.meta.get("needs_records")) and not has_records)

    @property
    def reaches_python(self) -> bool:
        """Whether the Spark engine brings it back. Tables with a row per reading stay on the cluster."""
        return self.is_source or self.is_published or bool(self.meta.get("read_by_python"))

    @property
    def lists_patients(self) -> bool:
        return bool({"stay_id", "patient_id"} & {*self.column_names})

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]


@cache
def declared_tables() -> dict[str, Table]:
    tables: dict[str, Table] = {}
    for file in sorted([*PACKAGE.glob("models/**/*.yml"), *PACKAGE.glob("dbt_project/seeds/**/*.yml")]):
        tables |= {table.name: table for table in _tables_in(file)}
    for file in sorted(PACKAGE.glob("python_assets/analyses/*/*.yml")):
        analysis = file.parent.name
        for table in _tables_in(file):
            if table.name in tables:
                raise SepsimartError(f"{file}: another table is named {table.name}. Rename this one.")
            tables[table.name] = replace(table, topic=analysis, meta=table.meta | {"analysis": analysis})
    for name, table in tables.items():
        if whole := tables.get(table.meta.get("part_of", "")):
            tables[name] = replace(table, columns=tuple(column for column in whole.columns if not column.added_by_mart))
    return tables


def published_tables() -> list[Table]:
    return [table for table in declared_tables().values() if table.is_published]


def _tables_in(file: Path) -> Iterator[Table]:
    document = yaml.load(file.read_bytes(), yaml.CSafeLoader)
    for entry in (*document.get("models", ()), *document.get("seeds", ())):
        yield _table(entry, file.stem, is_source=False)
    for source in document.get("sources", ()):
        for entry in source["tables"]:
            yield replace(_table(entry, file.stem, is_source=True), source=source["name"])


def _table(entry: dict[str, Any], topic: str, *, is_source: bool) -> Table:
    columns = tuple(
        Column(
            column["name"],
            column.get("data_type", ""),
            column["description"].strip(),
            _meta(column).get("if_absent", Column.if_absent),
            _meta(column).get("added_by_mart", False),
        )
        for column in entry.get("columns", ())
    )
    return Table(entry["name"], entry["description"].strip(), columns, topic, is_source, _meta(entry))


def _meta(entry: dict[str, Any]) -> dict[str, Any]:
    return dict(entry.get("config", {}).get("meta", {}))
