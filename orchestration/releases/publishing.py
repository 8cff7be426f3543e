"""Copies the published tables, with their comments, into a new warehouse, and swaps that in."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.kept import prune, swap_in
from sepsimart.python_assets.inputs.landing.digest import code_digest, study_digest
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.display_units import conversions
from sepsimart.python_assets.study.records import OWN_TABLES
from sepsimart.python_assets.warehouse.added_tables import stored_table, with_added_columns
from sepsimart.python_assets.warehouse.connection import FORMAT_VERSION
from sepsimart.python_assets.warehouse.tables import Table, published_tables
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

# Locations and cell values stay out of `release.settings`, which is shareable.
_PRIVATE_SETTINGS: dict[str, Any] = {
    "dbt": True,
    "expectations": True,
    "export": True,
    "notify": True,
    "stays": True,
    "model": True,
    "scenarios": True,
    "scorers": True,
    "measurements": {"path"},
    "records": {"path", "concepts", *OWN_TABLES},
    "validation": {"holdout": {"values"}},
}


def publish(draft: Draft, own: Mapping[str, Mapping[str, Any]]) -> None:
    """`own` has dbt's node for each model and seed of the user's, by name."""
    draft.database.connection.execute("insert into quality_checks from input_checks union all from result_checks")
    draft.database.write("release", _release_row(draft).assign(own_tables=", ".join(sorted(own)) or None))
    file = draft.database.folder / WAREHOUSE
    connection = draft.database.connection
    tables = [with_added_columns(connection, table) for table in published_tables()]
    tables += [_described(stored_table(connection, name), node) for name, node in own.items()]
    _write_warehouse(connection, tables, file)
    swap_in(file, draft.release_id, draft.out, draft.published)
    prune(draft.out, draft.release_id, draft.study.releases.keep, draft.published.history if draft.published else ())


def _release_row(draft: Draft) -> pd.DataFrame:
    study = draft.study
    outcome_name = (
        study.frozen.origin.outcome_name if study.frozen and not study.outcome.is_mapped else study.outcome.name
    )
    settings = study.model_dump(mode="json", exclude=_PRIVATE_SETTINGS)
    settings["conversions"] = {name: vars(conversion) for name, conversion in conversions(study).items()}
    row = {
        "release_id": draft.release_id,
        "study": study.name,
        "published_at": draft.started_at,
        "model_id": draft.model_id,
        "input_digest": draft.input_digest,
        "study_digest": study_digest(study),
        "code_digest": code_digest(),
        "has_stay_ids": bool(study.stays.id),
        "sepsimart_version": version("sepsimart"),
        "format_version": FORMAT_VERSION,
        "outcome_name": outcome_name,
        "horizon_days": study.outcome.horizon_days,
        "analyses": ", ".join(study.analyses_run),
        "settings": json.dumps(settings),
    }
    return pd.DataFrame([row])


def _described(table: Table, node: Mapping[str, Any]) -> Table:
    words = {name.lower(): column["description"].strip() for name, column in node["columns"].items()}
    columns = tuple(replace(column, description=words.get(column.name.lower(), "")) for column in table.columns)
    return replace(table, description=node["description"].strip(), columns=columns)


def _write_warehouse(connection: duckdb.DuckDBPyConnection, tables: Sequence[Table], file: Path) -> None:
    execute = connection.execute
    # The drivers inside BI tools are older than ours.
    execute(f"attach {quoted(file)} as published (storage_version 'v1.0.0')")
    execute("reset disabled_compression_methods; begin")
    for table in tables:
        name = f'published."{table.name}"'
        columns = {quoted(column.name, '"'): column for column in table.columns}
        casts = ", ".join(f"{column}::{declared.data_type} as {column}" for column, declared in columns.items())
        execute(f'create table {name} as select {casts} from "{table.name}"')
        execute(f"comment on table {name} is {quoted(table.description)}")
        for column, declared in columns.items():
            execute(f"comment on column {name}.{column} is {quoted(declared.description)}")
    execute("commit; checkpoint published; detach published")
