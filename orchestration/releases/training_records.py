"""Makes and finds the private record of the stays that a frozen model was fitted on."""

from pathlib import Path

import duckdb

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.orchestration.releases.fingerprints import PUBLISHED_STAYS, fingerprints
from sepsimart.orchestration.releases.kept import Release, kept_files, undamaged_release
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.recognition import TrainingRecord
from sepsimart.python_assets.study.frozen import Origin, private_file
from sepsimart.python_assets.warehouse.connection import open_release
from sepsimart.python_assets.warehouse.workspace import RELEASES


def training_record(warehouse: duckdb.DuckDBPyConnection, model_id: str) -> TrainingRecord:
    """The record of every stay in the release that fitted the model."""
    [(has_ids, format_version)] = warehouse.execute("select has_stay_ids, format_version from release").fetchall()
    roles = warehouse.execute(
        f"""
        select coalesce(side, if(outcome_status in ('pending', 'unknown', 'invalid'), 'pending', 'unused')) as role,
            if($1, weight, null) as weight
        from {PUBLISHED_STAYS} left join splits using (stay_id) order by position
        """,
        # Format 1 did not weight for censoring.
        [format_version > 1],
    ).df()
    stays = fingerprints(warehouse, PUBLISHED_STAYS, has_ids=has_ids).drop(columns="stay_id")
    return TrainingRecord(model_id, stays.join(roles))


def find_record(draft: Draft, origin: Origin) -> tuple[TrainingRecord | None, str | None]:
    """The record, and where it came from. There is none at another hospital, which has only the model file."""
    beside = private_file(draft.study.file.parent / str(draft.study.model))
    if beside.exists():
        return _of_this_model(beside, origin), "private_file"
    # The folder keeps a copy, since the release that it is made from will be pruned.
    kept = draft.out / RELEASES / f"{origin.release_id}.private.parquet"
    if not kept.exists():
        if not (release := _nearest_release(draft, origin)):
            return None, None
        with open_release(release.file) as warehouse:
            record = training_record(warehouse, origin.model_id)
        if release.release_id != origin.release_id:
            record.stays["role"] = "possibly_training"
        record.write(kept)
    return _of_this_model(kept, origin), "study_folder"


def _nearest_release(draft: Draft, origin: Origin) -> Release | None:
    """The release that fitted the model or, if that is gone, the first since. None if it was never in this folder."""
    history = draft.previous.history if draft.previous else []
    files = {file.stem: file for file in kept_files(draft.out)}
    if draft.previous:
        files[draft.previous.release_id] = draft.previous.file
    names = history[history.index(origin.release_id) :] if origin.release_id in history else [origin.release_id]
    return next(filter(None, (undamaged_release(files[name]) for name in names if name in files)), None)


def _of_this_model(file: Path, origin: Origin) -> TrainingRecord:
    record = TrainingRecord.read(file)
    if record.model_id != origin.model_id:
        raise InputError(
            f"{file}: this lists the training stays of model {record.model_id}, and the model file holds model "
            f"{origin.model_id}. Put that model's own private file here, or remove this one."
        )
    return record
