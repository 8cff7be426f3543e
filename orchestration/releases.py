"""The published warehouse and the earlier releases that are kept beside it."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from sepsimart.orchestration.warehouse import open_warehouse
from sepsimart.orchestration.workspace import COPY_PREFIX, RELEASES, WAREHOUSE, hold_folder
from sepsimart.python_assets.disk import flush
from sepsimart.python_assets.errors import FolderBusyError, InputError, did_you_mean

# Any other file there is the user's, such as a copy made to outlast the pruning.
_KEPT_FILE = "########-######-###.duckdb".replace("#", "[0-9]")


@dataclass(frozen=True)
class Release:
    file: Path
    release_id: str
    study: str
    published_at: datetime
    model_id: str
    input_digest: str
    study_digest: str
    code_digest: str
    has_stay_ids: bool
    n_stays: int
    n_events: int


@contextmanager
def readable_copy(file: Path) -> Iterator[Path]:
    """The file itself, or a copy where a program holds it for writing, as most SQL clients do by default."""
    with ExitStack() as cleanup:
        try:
            with open_warehouse(file):
                pass
        except FolderBusyError as busy:
            try:
                folder = cleanup.enter_context(TemporaryDirectory(dir=file.parent, prefix=COPY_PREFIX))
                file = Path(shutil.copy(file, folder))
            except OSError:  # the folder is full, or this user may only read it
                raise busy from None
        yield file


@contextmanager
def open_release(file: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """Like `open_warehouse`, but no client locks it out. That can cost a copy, which is too much for a single query."""
    with readable_copy(file) as readable, open_warehouse(readable) as warehouse:
        yield warehouse


def read_release(file: Path) -> Release:
    with open_release(file) as warehouse:
        try:
            [row] = warehouse.execute(
                """
                select release_id, study, published_at, model_id, input_digest, study_digest, code_digest, has_stay_ids,
                    n_stays, n_events
                from release, sample_accounting where analysis_set = 'all'
                """
            ).fetchall()
        except (duckdb.Error, ValueError):
            raise InputError(f"{file}: this warehouse has been altered or damaged. Move it away.") from None
    return Release(file, *row)


def published_release(out: Path) -> Release | None:
    return read_release(out / WAREHOUSE) if (out / WAREHOUSE).exists() else None


def earlier_files(out: Path) -> list[Path]:
    """The kept files, newest first. A release's id is its time, and its file's name."""
    return sorted((out / RELEASES).glob(_KEPT_FILE), reverse=True)


def kept_releases(out: Path) -> list[Release]:
    """Newest first, the published one among them."""
    published = read_release(out / WAREHOUSE)
    others = [read_release(file) for file in earlier_files(out) if file.stem != published.release_id]
    return sorted([published, *others], key=lambda release: release.release_id, reverse=True)


def swap_in(file: Path, out: Path, outgoing: Release | None) -> None:
    """Make a finished file on the same disk the published warehouse, in one rename. Open readers keep the old one."""
    if _log_of(file).exists():
        raise RuntimeError("the new warehouse still has a write-ahead log, and would lose rows if moved")
    flush(file)
    if outgoing:
        _keep(outgoing, out, file.parent)
    # DuckDB would replay a stray log onto the new warehouse.
    _log_of(out / WAREHOUSE).unlink(missing_ok=True)
    file.replace(out / WAREHOUSE)
    flush(out)


def prune(out: Path, published_id: str, keep: int) -> None:
    for file in [file for file in earlier_files(out) if file.stem != published_id][keep - 1 :]:
        file.unlink()
        _log_of(file).unlink(missing_ok=True)


def roll_back(out: Path, release_id: str | None) -> Release:
    """Publish a kept release again: the one named, or else the one before the published one."""
    if not (out / WAREHOUSE).exists() and not earlier_files(out):
        raise InputError(f"{out}: there is no release here. Give the study's folder with --out.")
    with hold_folder(out) as scratch:
        published = published_release(out)
        kept = {file.stem: file for file in earlier_files(out)}
        if published and release_id == published.release_id:
            return published
        release_id = release_id or _release_before(published, list(kept))
        if release_id is None:
            raise InputError(f"{out}: no earlier release is kept. `sepsimart releases` lists them.")
        if release_id not in kept:
            raise InputError(f"{out}: no release {release_id!r} is kept.{did_you_mean(release_id, kept)}")
        release = read_release(kept[release_id])
        swap_in(Path(shutil.copyfile(release.file, scratch / WAREHOUSE)), out, published)
    return release


def _release_before(published: Release | None, newest_first: list[str]) -> str | None:
    """One that was rolled back is not in the published release's history, and comes last."""
    if not published:
        return next(iter(newest_first), None)
    with open_release(published.file) as warehouse:
        history = {name for (name,) in warehouse.execute("select release_id from release_history").fetchall()}
    earlier = [name for name in newest_first if name < published.release_id]
    return min(earlier, key=lambda name: name not in history, default=None)


def _keep(release: Release, out: Path, scratch: Path) -> None:
    """Give the outgoing warehouse a second name, with the log of anything that a user wrote into it."""
    kept, staged = out / RELEASES / f"{release.release_id}.duckdb", scratch / "outgoing"
    kept.parent.mkdir(exist_ok=True)
    try:
        staged.hardlink_to(release.file)
    except OSError:  # network shares may have no hard links
        shutil.copyfile(release.file, staged)
    staged.replace(kept)
    if _log_of(release.file).exists():
        _log_of(release.file).replace(_log_of(kept))


def _log_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.wal")
