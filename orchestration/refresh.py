"""Runs a study: takes its folder, opens a build, and runs the job."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.warehouse import OFFLINE
from sepsimart.orchestration.workspace import WAREHOUSE, WORK_DATABASE, hold_folder
from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.study.schema import Study


@contextmanager
def open_build(study: Study, out: Path, progress: Progress = silent) -> Iterator[Build]:
    with hold_folder(out) as scratch, duckdb.connect(scratch / WORK_DATABASE) as connection:
        connection.execute(f"{OFFLINE}; set enable_progress_bar = false")
        build = Build(study, out, scratch, connection, progress)
        build.create_sources()
        yield build


def refresh(study: Study, out: Path, progress: Progress = silent) -> Path:
    """Build and publish a release, and return the warehouse."""
    with open_build(study, out, progress) as build:
        progress("Starting dbt and Dagster")
        from sepsimart.orchestration.job import execute

        execute(build)
        if build.failure:
            raise build.failure
    return out / WAREHOUSE
