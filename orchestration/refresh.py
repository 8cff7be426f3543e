"""Runs a study: takes its folder, opens a build, and runs the job unless nothing has changed."""

import shlex
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.exporting.export import update_exports
from sepsimart.orchestration.releases import Release, earlier_files, published_release, read_release
from sepsimart.orchestration.warehouse import OFFLINE
from sepsimart.orchestration.workspace import WORK_DATABASE, hold_folder
from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.errors import InputError, SepsimartError, without_data
from sepsimart.python_assets.landing.digest import code_digest, study_digest
from sepsimart.python_assets.study.schema import Study

if TYPE_CHECKING:
    from sepsimart.orchestration.spark.engine import SparkEngine


@contextmanager
def open_build(study: Study, out: Path, progress: Progress = silent, *, allow_shrink: bool = False) -> Iterator[Build]:
    with hold_folder(out) as scratch, duckdb.connect(scratch / WORK_DATABASE) as connection:
        connection.execute(f"{OFFLINE}; set enable_progress_bar = false")
        connection.execute("set memory_limit = ?", [study.resources.memory_limit])
        if study.resources.threads:
            connection.execute("set threads = ?", [study.resources.threads])
        build = Build(study, out, scratch, connection, progress, published_release(out), allow_shrink)
        build.create_sources()
        yield build


def refuse_other_study(study: Study, out: Path, published: Release | None) -> None:
    if published and published.study != study.name:
        folder = shlex.quote(f"{out.parent / out.name}-{study.slug}")
        raise InputError(
            f"{out} holds the warehouse of the study {published.study!r}, and {study.name!r} would replace it. "
            f"Use another folder, such as --out {folder}"
        )


def reason_to_skip(build: Build) -> str | None:
    """Why a refresh would only repeat a release, if it would."""
    if not build.previous or build.study.reads_catalogue:
        return None
    if _was_built_from(build.previous, build):
        return f"Nothing has changed since release {build.previous.release_id} (inputs, study, model, version)."
    newest = next((file for file in earlier_files(build.out) if file.stem > build.previous.release_id), None)
    if newest and _was_built_from(read_release(newest), build):
        return f"Nothing has changed since release {newest.stem}, which was rolled back."
    return None


def refresh(
    study: Study,
    out: Path,
    progress: Progress = silent,
    *,
    force: bool = False,
    allow_shrink: bool = False,
    spark_master: str | None = None,
) -> str | None:
    """Build and publish a release. Where there is nothing to do, return the reason.

    With a `spark_master` the dbt models run on Spark; an empty one leaves the master to Spark's own settings.
    """
    try:
        with open_build(study, out, progress, allow_shrink=allow_shrink) as build:
            refuse_other_study(study, out, build.published)
            if not force and (reason := reason_to_skip(build)):
                update_exports(study, out, progress)
                return reason
            with _spark(build, spark_master) as build.spark:
                run_job(build)
            if build.failure:
                raise build.failure
    except SepsimartError:
        raise
    except Exception as error:
        failure = without_data(error, "Preparing the run")
    else:
        return None
    raise failure


def run_job(build: Build, *, up_to: str = "release") -> None:
    build.progress("Starting dbt and Dagster")
    from sepsimart.orchestration.job import execute

    execute(build, up_to=up_to)


def _spark(build: Build, master: str | None) -> "AbstractContextManager[SparkEngine | None]":
    if master is None:
        return nullcontext()
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
        raise InputError("The Spark engine is not installed. In sepsimart's folder, run: pip install '.[spark]'")
    build.progress("Starting Spark")
    from sepsimart.orchestration.spark.engine import open_engine

    return open_engine(build.connection, build.folder, master)


def _was_built_from(release: Release, build: Build) -> bool:
    is_same_recipe = (release.study_digest, release.code_digest) == (study_digest(build.study), code_digest())
    return is_same_recipe and release.input_digest == build.input_digest
