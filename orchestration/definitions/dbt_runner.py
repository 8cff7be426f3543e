"""Runs the dbt project in this process, which shares the working database and saves a start-up per stage."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from dbt.artifacts.schemas.run import RunExecutionResult
from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from platformdirs import user_cache_path

from sepsimart.python_assets.environment import environment
from sepsimart.python_assets.warehouse.tables import PACKAGE
from sepsimart.python_assets.warehouse.workspace import WORK_DATABASE

_VARIABLES = "{sepsimart_source: files}"
_PROJECT_FILES = ("dbt_project.yml", "dbt_project/**/*.*", "models/**/*.*", "python_assets/analyses/**/*.yml")


@dataclass(frozen=True)
class Outcome:
    """How one model, seed or test ended."""

    unique_id: str
    succeeded: bool
    seconds: float
    message: str
    """dbt's own words, which may quote patient data."""


@cache
def manifest(spark_schema: str | None) -> Manifest:
    """The parsed project, for DuckDB or for a schema in Spark. Studies arrive as tables, so they all share it."""
    kept = None if spark_schema else _cache_folder()
    with nullcontext(kept) if kept else TemporaryDirectory() as folder:
        return cast(Manifest, _invoke(["parse", "--partial-parse"], Path(folder), spark_schema))


def _cache_folder() -> Path | None:
    """Where dbt keeps the parsed project between runs, which saves seconds. It holds nothing of any study."""
    try:
        installation = user_cache_path("sepsimart") / hashlib.sha256(bytes(PACKAGE)).hexdigest()[:16]
        folder = installation / _project_digest()[:16]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for of_earlier_version in set(installation.iterdir()) - {folder}:
            shutil.rmtree(of_earlier_version, ignore_errors=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


def _project_digest() -> str:
    files = sorted(file for pattern in _PROJECT_FILES for file in PACKAGE.glob(pattern) if file.is_file())
    return hashlib.sha256(b"".join(bytes(file) + file.read_bytes() for file in files)).hexdigest()


@cache
def manifest_json() -> dict[str, Any]:
    return cast(dict[str, Any], manifest(None).writable_manifest().to_dict(omit_none=False))


def dbt_build(names: Sequence[str], folder: Path, spark_schema: str | None = None) -> list[Outcome]:
    """Build and test these models and seeds in the working database in `folder`, or else in Spark."""
    results = cast(
        RunExecutionResult,
        _invoke(["build", "--no-populate-cache", "--select", *names], folder, spark_schema, manifest(spark_schema)),
    )
    return [
        Outcome(
            result.node.unique_id, result.status in ("success", "pass"), result.execution_time, result.message or ""
        )
        for result in results
        if result.status != "skipped"
    ]


def without_dbt_settings() -> AbstractContextManager[None]:
    """The user's DBT_* variables are for their own project. They could empty our models, or skip our tests."""
    return environment({name: None for name in os.environ if name.startswith("DBT_")})


def _invoke(arguments: list[str], folder: Path, spark_schema: str | None, parsed: Manifest | None = None) -> object:
    profile = {"SEPSIMART_WORK_DATABASE": str(folder / WORK_DATABASE), "SEPSIMART_SPARK_SCHEMA": spark_schema or ""}
    engine = "spark" if spark_schema else "duckdb"
    project, profiles, target = str(PACKAGE), str(PACKAGE / "dbt_project"), str(folder / "dbt")
    places = ["--project-dir", project, "--profiles-dir", profiles, "--target-path", target, "--log-path", target]
    # dbt's logs would hold the database's error messages, and those quote values.
    quiet = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats", "--no-write-json"]
    with without_dbt_settings(), environment({"DO_NOT_TRACK": "1"} | profile):
        result = dbtRunner(parsed).invoke([*arguments, *places, *quiet, "--target", engine, "--vars", _VARIABLES])
    if result.exception:
        raise result.exception
    return result.result
