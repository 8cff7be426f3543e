"""Runs the dbt project in this process, which shares the working database and saves a start-up per stage."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from dbt.adapters.base.impl import DEFAULT_BASE_BEHAVIOR_FLAGS
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.artifacts.schemas.run import RunExecutionResult
from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from dbt.contracts.graph.nodes import CompiledNode
from platformdirs import user_cache_path

from sepsimart.orchestration.definitions import own_project
from sepsimart.orchestration.definitions.dbt_messages import build_error, parse_error
from sepsimart.orchestration.definitions.own_project import OURS
from sepsimart.python_assets.environment import environment
from sepsimart.python_assets.errors import InputError, SepsimartError, did_you_mean, without_data
from sepsimart.python_assets.study.own_dbt import DbtFolder, table_files
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import PACKAGE
from sepsimart.python_assets.warehouse.workspace import WORK_DATABASE

Node = dict[str, Any]

_PROJECT_FILES = ("dbt_project.yml", "dbt_project/**/*.*", "models/**/*.*", "python_assets/analyses/**/*.yml")
# dbt only warns of a test or a description whose model is misspelt, and then leaves it out.
_NO_LOST_TESTS = ["--warn-error-options", "{error: [NodeNotFoundOrDisabled, NoNodeForYamlKey]}"]
# dbt's logs would hold the database's error messages, and those quote values.
_QUIET = ["--log-level", "none", "--log-level-file", "none", "--no-send-anonymous-usage-stats", "--no-write-json"]


@dataclass(frozen=True)
class Outcome:
    """How one model, seed or test ended."""

    unique_id: str
    status: str
    """success for a model or seed; pass, warn or fail for a test."""
    seconds: float
    n_failures: int


class DbtProject:
    """Our dbt project or, where the study has a `dbt` folder, that folder with ours as its package."""

    def __init__(self, folder: Path | None = None, cohort_models: Sequence[str] = (), source: str = "files") -> None:
        self.folder, self._root, self._source = folder, PACKAGE, source
        self._variables = {"cohort_models": list(cohort_models)}
        self._parsed: dict[str | None, Manifest] = {}
        if folder:
            self._links = TemporaryDirectory(prefix="sepsimart-dbt-")
            self._root = Path(self._links.name)
            own_project.lay_out(folder, self._root)
        # Taken before anything is built, after which dbt's own copy holds compiled SQL.
        self.manifest: dict[str, Any] = self._parse(None).writable_manifest().to_dict(omit_none=False)
        for node, problem in own_project.problems(self.manifest, cohort_models):
            raise InputError(f"{self.file(node)}: {problem}")

    @cached_property
    def tables(self) -> dict[str, Node]:
        """The models and seeds that become tables or views, by name."""
        return {
            node["name"]: node
            for node in self.manifest["nodes"].values()
            if node["resource_type"] in ("model", "seed") and node["config"]["materialized"] != "ephemeral"
        }

    @property
    def own(self) -> dict[str, Node]:
        """Those of them that are the user's."""
        return {name: node for name, node in self.tables.items() if node["package_name"] != OURS}

    @property
    def own_tests(self) -> list[Node]:
        nodes = (*self.manifest["nodes"].values(), *self.manifest["unit_tests"].values())
        return [node for node in nodes if node["resource_type"].endswith("test") and node["package_name"] != OURS]

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """For each of the tables, the names of those that it reads."""
        return {name: list(self.reads(node)) for name, node in self.tables.items()}

    def downstream(self, tables: Iterable[str]) -> set[str]:
        """The models that read these tables, directly or not."""
        given, found = set(tables), set[str]()
        while more := {name for name, parents in self.parents.items() if {*parents} & (given | found)} - found:
            found |= more
        return found

    @property
    def outline(self) -> object:
        """The tables, their inputs and the user's tests. Only a change to these needs a reload in Dagster."""
        return self.parents, {test["unique_id"]: test["config"].get("severity") for test in self.own_tests}

    def reads(self, node: Node) -> Iterator[str]:
        """The tables that a model or test reads, also through ephemeral models."""
        for unique_id in node["depends_on"].get("nodes", ()):
            parent = self.manifest["nodes"].get(unique_id)
            if parent and parent["config"]["materialized"] == "ephemeral":
                yield from self.reads(parent)
            else:
                yield unique_id.rpartition(".")[2]

    def file(self, node: Node) -> Path:
        """The file that defines a node of the user's."""
        is_root = node["package_name"] == self.manifest["metadata"]["project_name"]
        package = "" if is_root else f"dbt_packages/{node['package_name']}"
        return Path(self.folder or "", package, node["original_file_path"])

    def selection(self, names: Iterable[str]) -> str:
        """These tables in dbt's syntax for selecting. A bare name would also select a folder of that name."""
        own = {name: f"file:{Path(node['original_file_path']).name}" for name, node in self.own.items()}
        return " ".join(own.get(name) or ".".join(self.tables[name]["fqn"]) for name in names)

    @property
    def excluded(self) -> str:
        """The tests that `build` leaves out: unit tests, and the user's, which run with the result gate."""
        packages = sorted({test["package_name"] for test in self.own_tests})
        return " ".join(["resource_type:unit_test", *(f"package:{name},resource_type:test" for name in packages)])

    def build(self, names: Sequence[str], folder: Path, spark_schema: str | None = None) -> list[Outcome]:
        """Build these tables and run our tests of them, in the working database in `folder` or else in Spark."""
        if not names:  # an empty selection would be everything
            return []
        command = ["build", "--select", self.selection(names), "--exclude", self.excluded]
        return self.run(command, folder, spark_schema)

    def run_own_tests(self, folder: Path, spark_schema: str | None = None) -> list[Outcome]:
        packages = sorted({f"package:{test['package_name']}" for test in self.own_tests})
        return self.run(["test", "--indirect-selection", "empty", "--select", *packages], folder, spark_schema)

    def run(self, command: list[str], folder: Path, spark_schema: str | None = None) -> list[Outcome]:
        """Run a dbt command. Raises an error for a model or test that cannot run, and for a test of ours that fails."""
        parsed = self._parse(spark_schema)
        # dbt notes on the manifest which ephemeral models it has put into a query, and would not do so a second time.
        for node in parsed.nodes.values():
            if isinstance(node, CompiledNode):
                node.compiled, node.extra_ctes, node.extra_ctes_injected = False, [], False
        results = self._invoke([*command, "--no-populate-cache"], folder, spark_schema, parsed)
        outcomes = []
        for result in cast(RunExecutionResult, results):
            unique_id, status = result.node.unique_id, str(result.status)
            if status == "error" or (status == "fail" and result.node.package_name == OURS):
                raise self._failure(unique_id, result.message or "")
            outcomes.append(Outcome(unique_id, status, result.execution_time, result.failures or 0))
        return outcomes

    def _failure(self, unique_id: str, message: str) -> SepsimartError:
        node = self.manifest["nodes"].get(unique_id) or self.manifest["unit_tests"][unique_id]
        if self.folder and node["package_name"] != OURS and "No space left" not in message:
            return build_error(message, self.file(node), self.folder)
        if "stay_id" in message and (criteria := [self.own[name] for name in self.reads(node) if name in self.own]):
            files = " or ".join(str(self.file(model)) for model in criteria)
            return InputError(f"{files}: a model that `cohort` names needs a column stay_id.")
        return without_data(RuntimeError(message), f"dbt's {unique_id}")

    def _parse(self, spark_schema: str | None) -> Manifest:
        """The parsed project. Without a folder of the user's it is the same for every study, and is cached on disk."""
        if spark_schema not in self._parsed:
            kept = None if spark_schema or self.folder else _cache_folder(self._source)
            with nullcontext(kept) if kept else TemporaryDirectory() as target:
                try:
                    parsed = cast(Manifest, self._invoke(["parse", *_NO_LOST_TESTS], Path(target), spark_schema))
                except Exception as error:
                    raise parse_error(error, self.folder) if self.folder else error from None
            own_project.flatten(parsed)
            self._parsed[spark_schema] = parsed
        return self._parsed[spark_schema]

    def _invoke(
        self, command: list[str], folder: Path, spark_schema: str | None, parsed: Manifest | None = None
    ) -> object:
        profile = {"SEPSIMART_WORK_DATABASE": str(folder / WORK_DATABASE), "SEPSIMART_SPARK_SCHEMA": spark_schema or ""}
        options = {
            "--project-dir": self._root,
            "--profiles-dir": PACKAGE / "dbt_project",
            "--target-path": folder.absolute() / "dbt",
            "--log-path": folder.absolute() / "dbt",
            "--target": "spark" if spark_schema else "duckdb",
            "--vars": json.dumps(self._variables),
        }
        n_flags = len(DEFAULT_BASE_BEHAVIOR_FLAGS)
        with without_dbt_settings(), environment({"DO_NOT_TRACK": "1", "SEPSIMART_DBT_SOURCE": self._source} | profile):
            result = dbtRunner(parsed).invoke(
                [*command, *_QUIET, *(f"{key}={value}" for key, value in options.items())]
            )
        # Each command adds to this list of dbt's, and each entry slows every later command in the process.
        del DEFAULT_BASE_BEHAVIOR_FLAGS[n_flags:]
        # dbt would keep the file open. Its own setting against that writes a checkpoint after every model.
        DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]
        if result.exception:
            raise result.exception
        return result.result


def dbt_project(study: Study) -> DbtProject:
    """The study's project, parsed again only if its own files have changed."""
    own = [file.stem for file in table_files(study.dbt_folder.path)] if study.dbt_folder else []
    if absent := next((name for name in study.cohort_models if name not in own), None):
        raise InputError(
            f"{study.file}: `cohort` names the model {absent!r}, but there is no models/{absent}.sql in a folder "
            f"that `dbt` names.{did_you_mean(absent, own)}"
        )
    return _project(study.dbt_folder, tuple(study.cohort_models), study.records.format if study.records else "files")


@lru_cache(maxsize=8)
def _project(own: DbtFolder | None, cohort_models: tuple[str, ...], source: str) -> DbtProject:
    return DbtProject(own.path if own else None, cohort_models, source)


def without_dbt_settings() -> AbstractContextManager[None]:
    """The user's DBT_* variables are for their own project. They could empty our models, or skip our tests."""
    return environment({name: None for name in os.environ if name.startswith("DBT_")})


def _cache_folder(source: str) -> Path | None:
    """Where dbt keeps the parsed project between runs, which saves seconds. It holds nothing of any study."""
    try:
        installation = user_cache_path("sepsimart") / hashlib.sha256(bytes(PACKAGE)).hexdigest()[:16]
        folder = installation / _project_digest()[:16]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for of_earlier_version in set(installation.iterdir()) - {folder}:
            shutil.rmtree(of_earlier_version, ignore_errors=True)
    except (OSError, RuntimeError):
        return None
    return folder / source if os.access(folder, os.W_OK) else None


def _project_digest() -> str:
    files = sorted(file for pattern in _PROJECT_FILES for file in PACKAGE.glob(pattern) if file.is_file())
    return hashlib.sha256(b"".join(bytes(file) + file.read_bytes() for file in files)).hexdigest()
