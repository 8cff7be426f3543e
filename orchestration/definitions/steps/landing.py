"""Lands the study and its files."""

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import Tables, step
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.digest import files_digest
from sepsimart.python_assets.inputs.landing.fields import study_fields
from sepsimart.python_assets.inputs.landing.raw_tables import land_files
from sepsimart.python_assets.inputs.landing.study_tables import study_tables
from sepsimart.python_assets.warehouse.tables import declared_tables


@step(
    "Reading the files", reads=(), writes=[name for name, table in declared_tables().items() if table.topic == "landed"]
)
def land(build: Build) -> Tables:
    study, fields = build.study, study_fields(build.study)
    digest_before = build.files_digest
    if build.spark and not study.reads_catalogue:
        # Asked at publishing, a server would count rows that came during the run, and the next run would skip them.
        build.digest_at_start = build.input_digest
    local = DuckDBLanding(build.connection, study.file.parent, build.folder / "landing")
    accounts = land_files(build.spark.landing(local) if build.spark else local, study, fields)
    if files_digest(study) != digest_before:
        raise InputError(f"{study.file}: an input changed while it was read. Run again once the export has finished.")
    return study_tables(study, fields) | accounts
