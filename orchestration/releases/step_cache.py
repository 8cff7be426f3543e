"""Keeps each analysis step's tables between runs, so that a step whose inputs are unchanged is not computed again."""

import hashlib
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from glob import escape
from importlib.metadata import requires, version
from pathlib import Path

import duckdb

from sepsimart.python_assets.analyses.analysis import Step
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.disk import digest_of_file
from sepsimart.python_assets.inputs.landing.digest import code_digest, settings_digest
from sepsimart.python_assets.quoting import quoted

_SEAL = "digest.txt"


@dataclass
class StepCache:
    folder: Path
    """It has a folder for each step, with the tables as Parquet."""
    must_compute: frozenset[str] = frozenset()
    """A step that writes any of these tables is computed, whatever is kept."""
    computed: set[str] = field(default_factory=set)
    """The study's own tables that this run did not take from the cache."""
    _used: set[Path] = field(default_factory=set)

    def run(self, step: Step, database: WorkingDatabase, compute: Callable[[], None], scenario: str = "") -> bool:
        """Fill the step's tables. True if they came from the cache."""
        if "draft" in step.parameters or not step.parameters:  # it reads what no digest covers, or nothing
            compute()
            return False
        folder = self.folder / _digest(scenario, step.function.__module__, step.title)[:16]
        self._used.add(folder)
        inputs = _inputs_digest(step, database)
        if self.must_compute.isdisjoint(step.writes) and _load(folder, inputs, database):
            return True
        compute()
        self.computed.update(() if scenario else step.writes)
        _store(folder, inputs, step, database)
        return False

    def prune(self) -> None:
        """Remove the steps that this run did not have."""
        for folder in set(self.folder.glob("*")) - self._used:
            shutil.rmtree(folder, ignore_errors=True)


def _inputs_digest(step: Step, database: WorkingDatabase) -> str:
    tables = [database.digest(table) for table in sorted(step.data_read)]
    return _digest(software_version(), settings_digest(step.view_of(database.study)), *tables)


def _load(folder: Path, inputs: str, database: WorkingDatabase) -> bool:
    with suppress(OSError):
        if (folder / _SEAL).read_bytes() != _seal(folder, inputs):
            return False
        for file in folder.absolute().glob("*.parquet"):
            database.connection.read_parquet(escape(str(file)), hive_partitioning=False).insert_into(file.stem)
        return True
    return False


def _store(folder: Path, inputs: str, step: Step, database: WorkingDatabase) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    # A full disk here costs only the next run's time.
    with suppress(OSError, duckdb.IOException):
        folder.mkdir(parents=True)
        for table in filter(database.count, step.writes):
            file = folder.absolute() / f"{table}.parquet"
            database.connection.execute(f'copy "{table}" to {quoted(file)}')
        (folder / _SEAL).write_bytes(_seal(folder, inputs))


def _seal(folder: Path, inputs: str) -> bytes:
    """A digest of the step's inputs and of its files. It differs if a file was cut short, damaged, edited or lost."""
    files = sorted(folder.glob("*.parquet"))
    return _digest(inputs, *(f"{file.name} {digest_of_file(file).hex()}" for file in files)).encode()


@cache
def software_version() -> str:
    """Of our code and our libraries, since another version of a library may fit another model."""
    needed = (requirement for requirement in requires("sepsimart") or () if ";" not in requirement)
    return _digest(code_digest(), *(version(re.split(r"[^\w.-]", requirement)[0]) for requirement in needed))


def _digest(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()
