"""The first step of a run: copies the study's settings and the mapped cells of its files into tables."""

from dataclasses import replace

from sepsimart.orchestration.increments.new_files import NewFiles
from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.analyses.analysis import Tables
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.independence import refuse_repeated_people
from sepsimart.python_assets.inputs.landing.database import DuckDBLanding
from sepsimart.python_assets.inputs.landing.digest import files_digest
from sepsimart.python_assets.inputs.landing.fields import study_fields
from sepsimart.python_assets.inputs.landing.raw_tables import land_files
from sepsimart.python_assets.inputs.landing.records.landing import land_records
from sepsimart.python_assets.inputs.landing.study_tables import study_tables


def land(draft: Draft) -> Tables:
    study, fields = draft.study, study_fields(draft.study)
    digest_before = draft.files_digest
    if draft.spark and not study.reads_catalogue:
        # Digest a server's rows now. A later digest would cover rows that were not read, and the next run would skip
        # them.
        draft.digest_at_start = draft.input_digest
    scratch = draft.database.folder / "landing"
    connection, kept = draft.database.connection, draft.kept_readings
    local = DuckDBLanding(connection, study.file.parent, scratch, cache=draft.file_cache)
    if kept and kept.is_wanted and study.measurements:
        local = replace(local, land_readings=NewFiles(connection, kept, study.measurements).land)
    # Records are filtered here with either engine, and Spark is sent the rows that remain.
    on_spark = draft.spark.landing(local) if draft.spark and not study.records else None
    database = on_spark or local
    accounts = (
        land_records(local, study, study.records, fields) if study.records else land_files(database, study, fields)
    )
    in_catalogue = on_spark.column_names(study.stays) if on_spark else ()
    if not study.records or study.records.is_own:  # the published layouts name each stay's patient
        refuse_repeated_people(study, database, in_catalogue)
    if files_digest(study) != digest_before:
        raise InputError(f"{study.file}: an input changed while it was read. Run again once the export has finished.")
    return study_tables(study, fields) | accounts
