"""Every table's columns and descriptions, from the dbt YAML files: the one schema behind writing, comments and docs."""

from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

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
    """The YAML file that declares it."""
    is_source: bool
    """Python writes a source; dbt builds the others."""
    meta: dict[str, Any]

    @property
    def is_published(self) -> bool:
        return bool(self.meta.get("published"))

    @property
    def reaches_python(self) -> bool:
        """Whether the Spark engine brings it back. Tables with a row per reading stay on the cluster."""
        return self.is_source or self.is_published or bool(self.meta.get("read_by_python"))

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]


@cache
def declared_tables() -> dict[str, Table]:
    tables = {}
    for file in sorted([*(PACKAGE / "models").rglob("*.yml"), *(PACKAGE / "dbt_project" / "seeds").glob("*.yml")]):
        document = yaml.load(file.read_bytes(), yaml.CSafeLoader)
        for entry in (*document.get("models", ()), *document.get("seeds", ())):
            tables[entry["name"]] = _table(entry, file.stem, is_source=False)
        for source in document.get("sources", ()):
            for entry in source["tables"]:
                tables[entry["name"]] = _table(entry, file.stem, is_source=True)
    for name, table in tables.items():
        if whole := tables.get(table.meta.get("part_of")):
            tables[name] = replace(table, columns=tuple(column for column in whole.columns if not column.added_by_mart))
    return tables


def published_tables() -> list[Table]:
    return [table for table in declared_tables().values() if table.is_published]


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
