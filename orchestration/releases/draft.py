"""The release that a run is making: what it follows, what it is made from, and how far it has come."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from sepsimart.orchestration.increments.kept_readings import KeptReadings
from sepsimart.orchestration.releases.kept import Release, next_release_id, published_release
from sepsimart.orchestration.releases.step_cache import StepCache
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.errors import SepsimartError
from sepsimart.python_assets.inputs.landing.digest import code_digest, files_digest, landed_digest, study_digest
from sepsimart.python_assets.inputs.reading.file_cache import FileCache
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.connection import OFFLINE
from sepsimart.python_assets.warehouse.tables import published_tables
from sepsimart.python_assets.warehouse.workspace import CACHE, WORK_DATABASE, hold_folder

if TYPE_CHECKING:
    from sepsimart.orchestration.spark.engine import SparkEngine


@dataclass
class Draft:
    database: WorkingDatabase
    out: Path
    """The study's folder."""
    progress: Progress
    cache: StepCache
    published: Release | None = None
    """The release that the folder holds now, which may be of another study."""
    allow_shrink: bool = False
    spark: "SparkEngine | None" = None
    """Where the dbt models run instead of the working database, which then holds only what Python reads."""
    file_cache: FileCache | None = None
    """None for `sepsimart check`, which keeps nothing."""
    kept_readings: KeptReadings | None = None
    reason_to_skip: str | None = None
    digest_at_start: str | None = None
    """The input's digest, where it cannot be taken from the landed tables."""
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC).replace(tzinfo=None))
    validations: dict[str, Any] = field(default_factory=dict)
    """The gates' results by suite, for Data Docs."""
    is_published: bool = False
    failure: SepsimartError | None = None
    """Why the job stopped, for the caller: Dagster keeps only the text of an error."""

    @property
    def study(self) -> Study:
        return self.database.study

    @property
    def previous(self) -> Release | None:
        return self.published if self.published and self.published.study == self.study.name else None

    @cached_property
    def release_id(self) -> str:
        return next_release_id(self.out, self.published, self.started_at)

    @cached_property
    def files_digest(self) -> str:
        return files_digest(self.study)

    @property
    def input_digest(self) -> str:
        if self.digest_at_start:
            return self.digest_at_start
        if self.spark and self.study.reads_catalogue:
            return self.spark.landed_digest()
        if any(source.is_on_server for source in self.study.sources.values()):
            return landed_digest(self.database.connection, self.study, self.database.folder / "landing")
        return self.files_digest

    def has_inputs_of(self, release: Release) -> bool:
        """Whether the input, the study's settings and sepsimart's code are those that the release was built from."""
        if (release.study_digest, release.code_digest) != (study_digest(self.study), code_digest()):
            return False
        return release.input_digest == self.input_digest

    @cached_property
    def data_version(self) -> str:
        """One version for all of its tables, by which Dagster can tell that they belong together."""
        return hashlib.sha256(f"{self.input_digest}{study_digest(self.study)}{code_digest()}".encode()).hexdigest()[:16]

    @cached_property
    def model_id(self) -> str:
        if self.study.frozen:
            return self.study.frozen.origin.model_id
        digest = hashlib.sha256()
        for table in published_tables():
            if table.meta.get("parameters"):
                digest.update(
                    repr(self.database.connection.execute(f'from "{table.name}" order by all').fetchall()).encode()
                )
        return digest.hexdigest()[:16]


@contextmanager
def open_draft(
    study: Study,
    out: Path,
    progress: Progress = silent,
    *,
    allow_shrink: bool = False,
    kept: KeptReadings | None = None,
) -> Iterator[Draft]:
    """Take the study's folder, and make a working database in it, which has nothing but the kept readings."""
    with hold_folder(out) as scratch:
        if kept:
            kept.restore(scratch)
        with connect(study, scratch) as connection:
            database, cache = WorkingDatabase(study, connection, scratch), StepCache(out / CACHE / "steps")
            database.create_sources()
            draft = Draft(database, out, progress, cache, published_release(out), allow_shrink, kept_readings=kept)
            try:
                yield draft
            finally:
                if kept and draft.is_published:
                    kept.store(database)


@contextmanager
def connect(study: Study, folder: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Open the working database in a scratch folder, within the study's `resources`."""
    with duckdb.connect(folder / WORK_DATABASE) as connection:
        connection.execute(f"{OFFLINE}; set enable_progress_bar = false")
        # This compression of text takes a third of a large table's time. Only the warehouse is worth it.
        connection.execute("set disabled_compression_methods = 'fsst'")
        connection.execute("set memory_limit = ?", [study.resources.memory_limit])
        if study.resources.threads:
            connection.execute("set threads = ?", [study.resources.threads])
        yield connection
