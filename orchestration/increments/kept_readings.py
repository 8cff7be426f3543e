"""Keeps a large study's readings between runs, as a working database that the next run starts from."""

import hashlib
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import duckdb

from sepsimart.orchestration.increments.tables import ALL, KEPT
from sepsimart.orchestration.releases.step_cache import software_version
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.disk import digest_of_file
from sepsimart.python_assets.inputs.landing.fields import study_fields
from sepsimart.python_assets.inputs.landing.study_tables import study_tables
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.workspace import WORK_DATABASE

# A user's dbt hook can make these, and would fail if it found them there the next night.
_MADE_BY_HOOKS = """
    select 1 from duckdb_functions() where not internal
    union all select 1 from duckdb_types() where not internal
    union all select 1 from duckdb_sequences()
    union all select 1 from duckdb_schemas() where not internal and schema_name <> 'main'
"""


@dataclass
class KeptReadings:
    folder: Path
    study: Study
    is_usable: bool
    """Whether to start from the last run's tables. False too once `restore` has found none."""
    is_wanted: bool
    """Whether to keep this run's tables. False once a stay has left the input: DuckDB does not erase deleted rows."""

    def restore(self, scratch: Path) -> None:
        """Put the kept database in the place of the working one, if it is whole and was made with these settings."""
        working = scratch / WORK_DATABASE
        of_these_settings = (file for file in self.folder.glob("*") if file.name.startswith(self._key))
        kept = next(of_these_settings, None) if self.is_usable else None
        try:
            self.is_usable = bool(kept and kept == self._sealed(shutil.copyfile(kept, working)))
        except OSError:
            self.is_usable = False
        if not self.is_usable:
            working.unlink(missing_ok=True)

    def store(self, database: WorkingDatabase) -> None:
        """Close the working database, and keep it instead of the last run's."""
        shutil.rmtree(self.folder, ignore_errors=True)
        connection, working = database.connection, database.folder / WORK_DATABASE
        # A full disk here costs only the next run's time.
        with suppress(OSError, duckdb.Error):
            if not self.is_wanted or connection.execute(_MADE_BY_HOOKS).fetchall():
                return
            connection.begin()
            for name, kind in database.stored_tables().items():
                if name not in ALL:
                    connection.execute(f"drop {kind} " + quoted(name, '"'))
            for name in ALL:
                connection.execute(f'alter table "{name}" rename to "{KEPT}{name}"')
            connection.execute("commit; checkpoint")
            connection.close()
            self.folder.mkdir(parents=True)
            working.rename(self._sealed(working))

    @cached_property
    def _key(self) -> str:
        """A digest of the code, and of the settings that staging reads."""
        fields = study_fields(self.study)
        # `as_of` moves every night, and bears on the outcomes alone.
        settings = study_tables(self.study, fields)["study_settings"].drop(columns="as_of_day").to_dict()
        source = self.study.model_dump_json(include={"measurements": True, "stays": {"timezone"}})
        # The user's dbt folder can replace our seeds and macros.
        code = software_version(), self.study.dbt_folder and self.study.dbt_folder.digest
        return hashlib.sha256(repr((code, source, fields, settings)).encode()).hexdigest()

    def _sealed(self, file: Path) -> Path:
        """The file's own digest is in its name, so one that was cut short, damaged or edited is not used."""
        return self.folder / f"{self._key}-{digest_of_file(file).hex()}.duckdb"
