"""Tells whether a study, its inputs or sepsimart itself have changed."""

import hashlib
import os
from functools import cache
from importlib.resources import files
from pathlib import Path

import duckdb

from sepsimart.python_assets.disk import digest_of_file
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.fields import study_fields
from sepsimart.python_assets.inputs.landing.raw_tables import land_files
from sepsimart.python_assets.inputs.landing.records.landing import land_records
from sepsimart.python_assets.inputs.reading.table import input_files
from sepsimart.python_assets.study.frozen import private_file
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.tables import declared_tables

# Not `target`, `logs` or `dbt_packages`, which dbt writes when a user runs it.
_CODE = (
    "dbt_project.yml",
    "dbt_project/*.yml",
    *(
        f"{folder}/**/*"
        for folder in (
            "dbt_project/macros",
            "dbt_project/seeds",
            "expectations",
            "models",
            "orchestration",
            "python_assets",
        )
    ),
)


def study_files(study: Study) -> list[Path]:
    inputs = [file for key, source in study.sources.items() for file in input_files(source, study.file.parent, key)]
    inputs = list(dict.fromkeys(inputs)) if study.records else inputs  # many of their tables can be in one file
    # A DuckDB file's latest rows can be in its log alone.
    inputs += [log for file in inputs if (log := Path(f"{file}.wal")).is_file()]
    if study.model:
        model = study.file.parent / study.model
        inputs += [model, *filter(Path.exists, [private_file(model)])]
    return inputs


def files_digest(study: Study) -> str:
    digest = hashlib.sha256()
    for file in study_files(study):
        # The name includes its folders, since a pattern can make a column of a folder's name.
        name = os.fsencode(os.path.relpath(file, study.file.parent))
        try:
            digest.update(name + digest_of_file(file))
        except OSError as error:
            raise InputError(f"{study.file}: an input file cannot be read ({error.strerror}).") from None
    return digest.hexdigest()


def landed_digest(connection: duckdb.DuckDBPyConnection, study: Study, scratch: Path) -> str:
    """A digest of the mapped cells of a table on a server, which has no file to digest and no row order."""
    [(is_landed,)] = connection.execute("select count(*) > 0 from raw_stays").fetchall()
    connection.begin()
    try:
        database = DuckDBLanding(connection, study.file.parent, scratch)
        if not is_landed and study.records:
            land_records(database, study, study.records, study_fields(study))
        elif not is_landed:
            land_files(database, study, study_fields(study))
        sums = connection.execute(
            """
            select sum(md5_number_lower((stay_id, patient_id, field_id, is_later, raw_value, raw_unit)::text))
            from raw_stays join raw_stay_cells using (stay_row)
            union all
            select sum(md5_number_lower(cells::text))
            from (select * exclude (file_number, row_number) from raw_readings) as cells
            order by all
            """
        ).fetchall()
        of_records = (name for name, table in declared_tables().items() if table.source == "records")
        tables = [name for name in of_records if study.records and name.startswith("raw_")]
        if study.scenarios:  # they can use cells that were read and not landed
            views = database.rows("select view_name from duckdb_views() where view_name like 'text_of_%' order by 1")
            tables += [name for (name,) in views]
        for table in tables:
            cells = f"(select * exclude (file_number, row_number) from {table})"
            sums += database.rows(f"select sum(md5_number_lower(cells::text)) from {cells} as cells")
    finally:
        connection.rollback()
    return hashlib.sha256(repr(sums).encode()).hexdigest()


def study_digest(study: Study) -> str:
    own_files = repr(study.suites) + (study.dbt_folder.digest if study.dbt_folder else "")
    return hashlib.sha256((settings_digest(study) + own_files).encode()).hexdigest()


def settings_digest(study: Study) -> str:
    """A digest of the settings, the user's scorers, and the frozen model as it was loaded."""
    of_operation = {"schedule", "timezone", "releases", "export", "notify", "resources"}
    # Writing a key out can matter although its value is the default, as with `validation.holdout`.
    settings = [study.model_dump_json(exclude=of_operation, exclude_unset=only_given) for only_given in (False, True)]
    frozen = study.frozen.model_dump_json() if study.frozen else ""
    return hashlib.sha256(repr((settings, study.scorer_code, frozen)).encode()).hexdigest()


@cache
def code_digest() -> str:
    """A digest of sepsimart's own code, which can change while the version number does not."""
    package, digest = Path(str(files("sepsimart"))), hashlib.sha256()
    for name in sorted(file.relative_to(package) for pattern in _CODE for file in package.glob(pattern)):
        # Editors keep their locks and backups under hidden names.
        if name.suffix in (".py", ".sql", ".yml", ".csv") and not any(part.startswith(".") for part in name.parts):
            digest.update(bytes(name) + hashlib.sha256((package / name).read_bytes()).digest())
    return digest.hexdigest()
