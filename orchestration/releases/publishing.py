"""Copies the published tables, with their comments, into a new warehouse, and swaps that in."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.kept import prune, swap_in
from sepsimart.python_assets.inputs.landing.digest import code_digest, study_digest
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.warehouse.connection import FORMAT_VERSION
from sepsimart.python_assets.warehouse.tables import published_tables
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

# Locations and cell values stay out of `release.settings`, which is shareable.
_PRIVATE_SETTINGS: dict[str, Any] = {
    "expectations": True,
    "export": True,
    "notify": True,
    "stays": True,
    "model": True,
    "measurements": {"path"},
    "validation": {"holdout": {"values"}},
}


def publish(draft: Draft) -> None:
    draft.database.connection.execute("insert into quality_checks from input_checks union all from result_checks")
    draft.database.write("release", _release_row(draft))
    file = draft.database.folder / WAREHOUSE
    _write_warehouse(draft, file)
    swap_in(file, draft.release_id, draft.out, draft.published)
    prune(draft.out, draft.release_id, draft.study.releases.keep, draft.published.history if draft.published else ())


def _release_row(draft: Draft) -> pd.DataFrame:
    study = draft.study
    outcome_name = (
        study.frozen.origin.outcome_name if study.frozen and not study.outcome.is_mapped else study.outcome.name
    )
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
        "settings": json.dumps(study.model_dump(mode="json", exclude=_PRIVATE_SETTINGS)),
    }
    return pd.DataFrame([row])


def _write_warehouse(draft: Draft, file: Path) -> None:
    execute = draft.database.connection.execute
    # The drivers inside BI tools are older than ours.
    execute(f"attach {quoted(file)} as published (storage_version 'v1.0.0')")
    execute("begin")
    for table in published_tables():
        name = f'published."{table.name}"'
        columns = ", ".join(f'"{column.name}"::{column.data_type} as "{column.name}"' for column in table.columns)
        execute(f'create table {name} as select {columns} from "{table.name}"')
        execute(f"comment on table {name} is {quoted(table.description)}")
        for column in table.columns:
            execute(f'comment on column {name}."{column.name}" is {quoted(column.description)}')
    execute("commit; checkpoint published; detach published")
