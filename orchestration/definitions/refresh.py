"""Runs a study: takes its folder, opens a draft, and runs the job unless nothing has changed."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from sepsimart.expectations.own_suites import own_checks
from sepsimart.orchestration.exports.export import update_exports
from sepsimart.orchestration.increments.kept_readings import KeptReadings
from sepsimart.orchestration.releases.attempts.last import keep_last_attempt
from sepsimart.orchestration.releases.attempts.report import reported, to_stderr
from sepsimart.orchestration.releases.draft import Draft, open_draft
from sepsimart.orchestration.releases.kept import Release, kept_files, published_release, undamaged_release
from sepsimart.orchestration.releases.rollback import publish_again
from sepsimart.orchestration.releases.step_cache import software_version
from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.errors import InputError, SepsimartError, without_data
from sepsimart.python_assets.inputs.reading.file_cache import FileCache
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.attempts import read_attempts
from sepsimart.python_assets.warehouse.tables import declared_tables
from sepsimart.python_assets.warehouse.workspace import CACHE, RELEASES, WAREHOUSE, hold_folder

if TYPE_CHECKING:
    from sepsimart.orchestration.spark.engine import SparkEngine


def refuse_other_study(study: Study, out: Path, published: Release | None) -> None:
    if published and published.study != study.name:
        folder = shlex.quote(f"{out.parent / out.name}-{study.slug}")
        raise InputError(
            f"{out} holds the warehouse of the study {published.study!r}, and {study.name!r} would replace it. "
            f"Use another folder, such as --out {folder}"
        )


@contextmanager
def open_refresh(
    study_file: Path,
    out: Path,
    progress: Progress = silent,
    warn: Progress = to_stderr,
    *,
    force: bool = False,
    allow_shrink: bool = False,
    on_spark: bool = False,
    load: Callable[[Path], Study] = load_study,
) -> Iterator[Draft]:
    """Open a draft for the job.

    However the run ends, it is recorded in `refresh_attempts` and notifications are sent.
    """
    with reported(study_file, out, warn) as report:
        study = load(study_file)
        report.begin(study)
        has_readings = bool(study.measurements and not study.records and not on_spark)
        kept = KeptReadings(
            out / CACHE / "readings", study, is_usable=has_readings and not force, is_wanted=has_readings
        )
        with open_draft(study, out, progress, allow_shrink=allow_shrink, kept=kept) as draft:
            refuse_other_study(study, out, draft.published)
            if fault := _warehouse_fault(draft):
                warn(fault)
                report.attempt.cause = fault
            try:
                draft.cache.must_compute = frozenset(declared_tables() if force else ())
                draft.file_cache = FileCache(out.absolute() / CACHE / "files", software_version())
                if force:
                    draft.file_cache.prune()
                draft.reason_to_skip = None if force else reason_to_skip(draft)
                yield draft
            finally:
                report.take_outcome(draft)
                if draft.is_published or report.failed_checks:
                    keep_last_attempt(draft, report.attempt, warn)


def load_or_report(study_file: Path, out: Path) -> Study:
    """Load the study for Dagster, and record a failure as an attempt.

    Dagster keeps retrying, so a cause is recorded once.
    """
    try:
        study = load_study(study_file)
        list(own_checks(study))  # its suites must load too
        return study
    except InputError as error:
        if [attempt.cause for attempt in read_attempts(out)[-1:]] == [str(error)]:
            raise
        with reported(study_file, out, to_stderr):
            raise


def _warehouse_fault(draft: Draft) -> str | None:
    warehouse, last = draft.out / WAREHOUSE, draft.published
    if last and last.file == warehouse:
        return None
    history = f" The history goes on from the kept release {last.release_id}." if last else ""
    if warehouse.exists():
        return f"{warehouse} was damaged. When it is replaced, it is set aside in {draft.out / RELEASES}.{history}"
    return f"{warehouse} was missing.{history}" if last else None


def reason_to_skip(draft: Draft) -> str | None:
    """Why this refresh would only repeat a release, or None.

    A reason is given only if a whole warehouse is in place.
    """
    previous = draft.previous
    if not previous or draft.study.reads_catalogue:
        return None
    is_in_place = previous.file == draft.out / WAREHOUSE
    if draft.has_inputs_of(previous):
        reason = f"Nothing has changed since release {previous.release_id} (inputs, study, model, version)."
        return reason if is_in_place else None
    later = (
        file
        for file in kept_files(draft.out, previous.history)
        if file.stem > previous.release_id and file.stem not in previous.history
    )
    rejected = next(map(undamaged_release, later), None)
    if not rejected or not draft.has_inputs_of(rejected):
        return None
    if is_in_place:
        return f"Nothing has changed since release {rejected.release_id}, which was rolled back."
    publish_again(previous.file, draft.out, draft.database.folder, previous)
    return f"Release {previous.release_id} is restored. These inputs gave {rejected.release_id}, which was rolled back."


def refresh(
    study_file: Path,
    out: Path,
    progress: Progress = silent,
    *,
    force: bool = False,
    allow_shrink: bool = False,
    spark_master: str | None = None,
) -> Draft:
    """Build and publish a release, unless the finished draft has a `reason_to_skip`.

    With a `spark_master` the dbt models run on Spark; an empty one leaves the master to Spark's own settings.
    """
    try:
        on_spark = spark_master is not None
        with open_refresh(
            study_file, out, progress, force=force, allow_shrink=allow_shrink, on_spark=on_spark
        ) as draft:
            if draft.reason_to_skip:
                update_exports(draft.study, out, progress)
            else:
                with _spark(draft, spark_master) as draft.spark:
                    run_job(draft)
            if draft.failure:
                raise draft.failure
    except SepsimartError:
        raise
    except Exception as error:
        failure = without_data(error, "Preparing the run")
    else:
        return draft
    raise failure


def export_again(study: Study, out: Path, progress: Progress) -> None:
    """Bring the study's exports up to date with the published release."""
    with hold_folder(out):
        refuse_other_study(study, out, published_release(out))
        update_exports(study, out, progress)


def run_job(draft: Draft) -> None:
    draft.progress("Starting dbt and Dagster")
    from sepsimart.orchestration.definitions.job import execute

    execute(draft)


def _spark(draft: Draft, master: str | None) -> "AbstractContextManager[SparkEngine | None]":
    if master is None:
        return nullcontext()
    if draft.study.scenarios:
        raise InputError(
            f"{draft.study.file}: `scenarios` run on DuckDB alone. Leave out --engine spark, or run each as a study "
            "and use `sepsimart compare`."
        )
    if not (find_spec("pyspark") and find_spec("dbt.adapters.spark")):
        raise InputError("The Spark engine is not installed. In sepsimart's folder, run: pip install '.[spark]'")
    draft.progress("Starting Spark")
    from sepsimart.orchestration.spark.engine import open_engine

    return open_engine(draft.database.connection, draft.database.folder, master)
