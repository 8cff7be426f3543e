"""Exports the published release: once on request, or to wherever the study file asks after each run."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sepsimart.python_assets.arrays import Progress, silent
from sepsimart.python_assets.errors import ExportError, without_data
from sepsimart.python_assets.sharing.contents import Contents, Stamp, Write, read_contents
from sepsimart.python_assets.study.exports import Export
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.connection import open_release, require_warehouse
from sepsimart.python_assets.warehouse.workspace import WAREHOUSE


class Destination(Protocol):
    def holds(self, stamp: Stamp) -> bool: ...

    def lock(self) -> AbstractContextManager[Write]:
        """Waits for any other export to this place, and keeps the next one waiting."""


def destination(request: Export, relative_to: Path) -> Destination:
    if request.is_on_server:
        from sepsimart.orchestration.exports.postgres import Schema

        return Schema(request.to, request.schema_name)
    path = relative_to / Path(request.to).expanduser()
    if request.file_format == "xlsx":
        from sepsimart.orchestration.exports.workbook import Workbook

        return Workbook(path)
    from sepsimart.orchestration.exports.folder import Folder

    return Folder(path, request.file_format)


def export(out: Path, target: Destination, *, shareable: bool, if_behind: bool = False) -> Contents:
    """Writes the release to the target. It uses one connection, so a release published meanwhile cannot mix into it."""
    require_warehouse(out / WAREHOUSE)
    # The lock comes first. An export that waited with its release open could overwrite a newer one.
    with target.lock() as write, open_release(out / WAREHOUSE) as warehouse:
        # Each row is read once, and DuckDB would keep them all in its cache.
        warehouse.execute("set threads = 2; set memory_limit = '512MB'")
        contents = read_contents(out, warehouse, shareable=shareable)
        if not (if_behind and target.holds(contents.stamp)):
            write(contents)
    return contents


def update_exports(study: Study, out: Path, progress: Progress = silent) -> None:
    """Brings each of the study's destinations up to date. So one that failed is tried again by every run."""
    failures = []
    for number, request in enumerate(study.export, start=1):
        try:
            target = destination(request, study.file.parent)
            progress(f"Exporting to {target}")
            if reason := export(out, target, shareable=request.shareable, if_behind=True).why_behind:
                progress(reason)
        except Exception as error:
            failures.append(f"export {number}: {without_data(error, 'Exporting')}")
    if failures:
        raise ExportError(
            f"The release is published in {out}, but {len(failures)} of {len(study.export)} exports failed. "
            "The next run tries again.\n" + "\n".join(failures)
        )
