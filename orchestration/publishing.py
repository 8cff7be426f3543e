"""Writes the release and swaps it in. A failed or killed run leaves the last release as it was."""

import hashlib
import json
import os
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import get_args

import pandas as pd

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.tables import published_tables
from sepsimart.orchestration.warehouse import FORMAT_VERSION, sql_text
from sepsimart.orchestration.workspace import WAREHOUSE
from sepsimart.python_assets.landing.digest import study_digest
from sepsimart.python_assets.study.schema import Analysis

# Locations and cell values stay out of `release.settings`, which is shareable.
_PRIVATE_SETTINGS = {"stays": True, "measurements": {"path"}, "validation": {"holdout": {"values"}}}


def publish(build: Build) -> None:
    build.connection.execute("insert into quality_checks from input_checks union all from result_checks")
    build.write("release", _release_row(build))
    file = build.folder / WAREHOUSE
    _write_warehouse(build, file)
    swap_in(file, build.out)


def swap_in(file: Path, out: Path) -> None:
    """Make a finished file, on the same disk, the published warehouse. Open readers keep the old one."""
    if _log_of(file).exists():
        raise RuntimeError("the new warehouse still has a write-ahead log, and would lose rows if moved")
    _flush(file)
    # Someone wrote to the old warehouse. DuckDB would replay their log onto the new one.
    _log_of(out / WAREHOUSE).unlink(missing_ok=True)
    file.replace(out / WAREHOUSE)
    _flush(out)


def _release_row(build: Build) -> pd.DataFrame:
    study, now = build.study, datetime.now(UTC).replace(tzinfo=None)
    row = {
        "release_id": f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03d}",
        "study": study.name,
        "published_at": now,
        "model_id": _model_id(build),
        "input_digest": build.input_digest,
        "study_digest": study_digest(study),
        "sepsimart_version": version("sepsimart"),
        "format_version": FORMAT_VERSION,
        "outcome_name": study.outcome.name,
        "horizon_days": study.outcome.horizon_days,
        "analyses": ", ".join(analysis for analysis in get_args(Analysis) if study.runs(analysis)),
        "settings": json.dumps(study.model_dump(mode="json", exclude=_PRIVATE_SETTINGS)),
    }
    return pd.DataFrame([row])


def _model_id(build: Build) -> str:
    digest = hashlib.sha256()
    for table in published_tables():
        if table.meta.get("parameters"):
            digest.update(repr(build.connection.execute(f'from "{table.name}" order by all').fetchall()).encode())
    return digest.hexdigest()[:16]


def _write_warehouse(build: Build, file: Path) -> None:
    execute = build.connection.execute
    # The drivers inside BI tools are older than ours.
    execute(f"attach {sql_text(file)} as published (storage_version 'v1.0.0')")
    execute("begin")
    for table in published_tables():
        name = f'published."{table.name}"'
        columns = ", ".join(f'"{column.name}"::{column.data_type} as "{column.name}"' for column in table.columns)
        execute(f'create table {name} as select {columns} from "{table.name}"')
        execute(f"comment on table {name} is {sql_text(table.description)}")
        for column in table.columns:
            execute(f'comment on column {name}."{column.name}" is {sql_text(column.description)}')
    execute("commit; checkpoint published; detach published")


def _log_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.wal")


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
