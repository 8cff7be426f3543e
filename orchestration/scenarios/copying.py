"""Gives a scenario a working database: a copy of the study's, without whatever the scenario changes."""

import re
import shutil
from collections.abc import Iterator, Set
from contextlib import contextmanager

from sepsimart.orchestration.definitions.dbt_runner import DbtProject, Node, dbt_project
from sepsimart.orchestration.definitions.graph import LANDING
from sepsimart.orchestration.releases.draft import Draft, connect
from sepsimart.python_assets.analyses.working_database import WorkingDatabase
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.independence import refuse_repeated_people
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.digest import files_digest
from sepsimart.python_assets.inputs.landing.fields import study_fields
from sepsimart.python_assets.inputs.landing.raw_tables import land_files
from sepsimart.python_assets.inputs.landing.records.landing import land_records
from sepsimart.python_assets.inputs.landing.study_tables import study_tables
from sepsimart.python_assets.inputs.reading.text_copy import copy_of
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import declared_tables
from sepsimart.python_assets.warehouse.workspace import WORK_DATABASE

_SETTINGS = "study_settings"


@contextmanager
def copy_for(scenario: Study, main: Draft) -> Iterator[Draft]:
    """A draft with the scenario's landed tables, and those of dbt's that are the same as the study's."""
    folder = main.database.folder / "scenario"
    folder.mkdir()
    main.database.connection.execute("checkpoint")
    shutil.copy(main.database.folder / WORK_DATABASE, folder)
    with connect(scenario, folder) as connection:
        own = WorkingDatabase(scenario, connection, folder)
        later = {name for name, table in declared_tables().items() if table.is_source} - {*LANDING.writes}
        _empty(own, later)
        changed = {name for name in _land(own, main) if own.digest(name) != main.database.digest(name)}
        stale = _stale(own, main.database, changed | later)
        for name, kind in own.stored_tables().items():
            if name in stale:
                connection.execute(f'drop {kind} "{name}"')
        yield Draft(own, main.out, main.progress, main.cache, main.published)
    shutil.rmtree(folder)


def _empty(database: WorkingDatabase, tables: Set[str]) -> None:
    for name in tables & database.stored_tables().keys():
        database.connection.execute(f'create or replace table "{name}" as from "{name}" limit 0')


def _land(own: WorkingDatabase, main: Draft) -> set[str]:
    """Write the scenario's settings and, if it maps the input in another way, its raw tables. Returns their names."""
    scenario, study, fields = own.study, main.study, study_fields(own.study)
    tables = study_tables(scenario, fields)
    is_mapped_alike = _mapping(scenario) == _mapping(study)
    written = set(tables if is_mapped_alike else LANDING.writes)
    _empty(own, written)
    if not is_mapped_alike:
        scratch = main.database.folder / "landing"
        landing = DuckDBLanding(own.connection, study.file.parent, scratch, reuses_copies=True)
        records = scenario.records
        tables |= land_records(landing, scenario, records, fields) if records else land_files(landing, scenario, fields)
        if scenario.stays != study.stays and (not records or records.is_own):
            refuse_repeated_people(scenario, landing)
        is_copied = all(copy_of(key, scratch).exists() for key in study.sources)
        if not is_copied and files_digest(study) != main.files_digest:
            raise InputError("an input changed during the run. Run again once the export has finished.")
    for name, rows in tables.items():
        own.write(name, rows)
    return written & own.stored_tables().keys()


def _mapping(study: Study) -> object:
    """All that the raw tables depend on. dbt applies the window and the definitions."""
    in_dbt = {"measurements": {"window_hours"}, "records": {"window_hours", "definitions"}}
    sources = study.model_dump(include={"stays", "measurements", "records"}, exclude=in_dbt)
    return sources, study_fields(study), study.visits


def _stale(own: WorkingDatabase, main: WorkingDatabase, changed: Set[str]) -> set[str]:
    """The dbt models that follow from the changed tables.

    Nearly every model reads `study_settings`, so a changed setting makes stale only the models that name it.
    """
    project = dbt_project(own.study)
    settings = set(own.read(_SETTINGS).compare(main.read(_SETTINGS)).columns.get_level_values(0))
    readers = (name for name, parents in project.parents.items() if _SETTINGS in parents)
    affected = {name for name in readers if settings & _words(own, project, name)}
    downstream = project.downstream((changed - {_SETTINGS}) | affected)
    # Build the affected staging models now. If one comes out the same, the costly models after it can be kept.
    stored = own.stored_tables()
    first = [name for name in affected - downstream if name.startswith("stg_") and stored.get(name) == "table"]
    project.build(first, own.folder)
    same = {name for name in first if own.digest(name) == main.digest(name)}
    return (affected - {*first}) | project.downstream((changed - {_SETTINGS}) | (affected - same))


def _words(database: WorkingDatabase, project: DbtProject, model: str) -> set[str]:
    """The words of a model's SQL and its columns' names, since `select *` can use a setting without naming it."""
    columns = database.query("select column_name from duckdb_columns() where table_name = ?", [model])["column_name"]
    return {*re.findall(r"\w+", " ".join(_code(project, project.tables[model]))), *columns}


def _code(project: DbtProject, node: Node) -> Iterator[str]:
    """A model's SQL, with that of the macros and ephemeral models that it uses."""
    everything, seen, waiting = project.manifest["nodes"] | project.manifest["macros"], set[str](), [node]
    while waiting:
        node = waiting.pop()
        yield node.get("raw_code") or node.get("macro_sql", "")
        used = {*node["depends_on"].get("macros", ()), *node["depends_on"].get("nodes", ())} & everything.keys()
        waiting += [everything[key] for key in used - seen if everything[key]["name"] not in project.tables]
        seen |= used
