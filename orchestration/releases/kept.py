"""The published warehouse and the earlier releases that are kept beside it."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path
from uuid import uuid4

import duckdb

from sepsimart.python_assets.disk import flush, move_in
from sepsimart.python_assets.inputs.landing.digest import code_digest
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.warehouse.connection import DamagedError, open_release
from sepsimart.python_assets.warehouse.tables import published_tables
from sepsimart.python_assets.warehouse.workspace import RELEASES, WAREHOUSE

# Any other file there is the user's, such as a copy made to outlast the pruning.
_KEPT_FILE = "########-######-###.duckdb".replace("#", "[0-9]")
_ID_FORMAT = "%Y%m%d-%H%M%S-%f"
_PUBLISHED_ID = "published.txt"
"""A file with the published release's id, in case the warehouse is lost. After a rollback that is not the newest."""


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
    history: list[str]
    """The ids of the releases that led to this one, and its own, oldest first."""


def read_release(file: Path) -> Release:
    """Raises `DamagedError` unless all of the file can be read."""
    with open_release(file) as warehouse:
        try:
            [row] = warehouse.execute(
                """
                select release_id, study, published_at, model_id, input_digest, study_digest, code_digest, has_stay_ids,
                    n_stays, n_events
                from release, sample_accounting where analysis_set = 'all'
                """
            ).fetchall()
            history = [name for (name,) in warehouse.execute("select release_id from release_history").fetchall()]
            release = Release(file, *row, history=history)  # type: ignore[misc]
            _read_every_value(warehouse)
            # Another version of sepsimart may have had other tables.
            if release.code_digest == code_digest():
                for table in published_tables():
                    warehouse.table(table.name).select(*map(duckdb.ColumnExpression, table.column_names))
        except (duckdb.OutOfMemoryException, duckdb.InterruptException):
            raise
        except (duckdb.Error, ValueError):
            raise DamagedError(file) from None
    return release


def _read_every_value(warehouse: duckdb.DuckDBPyConnection) -> None:
    """Read every table, since DuckDB tests a block's checksum only when it reads that block."""
    # Each block is read once, and DuckDB would keep them all in its cache.
    warehouse.execute("set threads = 2; set memory_limit = '512MB'")
    for path in warehouse.execute("select database_name, schema_name, table_name from duckdb_tables()").fetchall():
        table = ".".join(quoted(part, '"') for part in path)
        warehouse.execute(f"select bit_xor(hash(columns(*))) from {table}").fetchall()


def undamaged_release(file: Path) -> Release | None:
    """The release in the file, or None where the file is damaged or missing."""
    try:
        return read_release(file) if file.exists() else None
    except DamagedError:
        return None


def published_release(out: Path) -> Release | None:
    """The release last published. If the warehouse is damaged or gone, its kept copy, or else an older release."""
    if release := undamaged_release(out / WAREHOUSE):
        return release
    last_id = ""
    with suppress(FileNotFoundError):
        last_id = (out / RELEASES / _PUBLISHED_ID).read_text(errors="replace").strip()
    # A release after the one named was rolled back, and comes last.
    files = sorted(kept_files(out), key=lambda file: file.stem > last_id)
    return next(filter(None, map(undamaged_release, files)), None)


def kept_files(out: Path, history: Sequence[str] = ()) -> list[Path]:
    """The files of the kept releases, newest first. A file's name is its release's id."""
    places = _places(history)
    files = (out / RELEASES).glob(_KEPT_FILE)
    return sorted(files, key=lambda file: places.get(file.stem, (file.stem, 0)), reverse=True)


def _places(history: Sequence[str]) -> dict[str, tuple[str, int]]:
    """A sort key for each id in the history. Format 1 took ids from the clock alone, so they can be out of order."""
    newest_first = list(reversed(history))
    at_latest = accumulate(newest_first, min)
    return {name: (bound, -age) for age, (name, bound) in enumerate(zip(newest_first, at_latest, strict=True))}


def next_release_id(out: Path, published: Release | None, now: datetime) -> str:
    """An id from the time, raised above every id in the folder, so that ids stay in order if the clock goes back."""
    history = published.history if published else []
    others = [file.stem for file in kept_files(out) if file.stem not in history]
    times = [now]
    for name in (*others, *history[-1:]):
        with suppress(ValueError):  # a name that only looks like an id
            times.append(datetime.strptime(name, _ID_FORMAT) + timedelta(milliseconds=1))
    return max(times).strftime(_ID_FORMAT)[:-3]


def swap_in(file: Path, release_id: str, out: Path, outgoing: Release | None) -> None:
    """Make a finished file on the same disk the published warehouse, in one rename. Open readers keep the old one."""
    if _log_of(file).exists():
        raise RuntimeError("the new warehouse still has a write-ahead log, and would lose rows if moved")
    warehouse, kept = out / WAREHOUSE, out / RELEASES / f"{release_id}.duckdb"
    kept.parent.mkdir(exist_ok=True)
    # A copy, since damage to the warehouse would reach a hard link too.
    copy = None if kept.exists() else shutil.copyfile(file, file.with_name("copy"))
    flush(file)
    if warehouse.exists():
        is_whole = outgoing and outgoing.file == warehouse
        name = outgoing.release_id if outgoing and is_whole else f"damaged-{uuid4().hex[:8]}"
        _keep(warehouse, kept.with_stem(name), file.parent)
    # DuckDB would replay a stray log onto the new warehouse.
    _log_of(warehouse).unlink(missing_ok=True)
    file.replace(warehouse)
    flush(out)
    draft = file.with_name(_PUBLISHED_ID)
    draft.write_text(f"{release_id}\n")
    move_in(draft, kept.with_name(_PUBLISHED_ID))
    # The copy comes last. If a killed run left only that, it would look like a release that was rolled back.
    if copy:
        move_in(copy, kept)


def prune(out: Path, published_id: str, keep: int, history: Sequence[str] = ()) -> None:
    for file in [file for file in kept_files(out, history) if file.stem != published_id][keep - 1 :]:
        file.unlink()
        _log_of(file).unlink(missing_ok=True)


def _keep(warehouse: Path, kept: Path, scratch: Path) -> None:
    """Keep the outgoing warehouse among the releases, with the write-ahead log of what a user wrote into it."""
    staged = scratch / "outgoing"
    try:
        staged.hardlink_to(warehouse)
    except OSError:  # network shares may have no hard links
        shutil.copyfile(warehouse, staged)
    staged.replace(kept)
    if _log_of(warehouse).exists():
        _log_of(warehouse).replace(_log_of(kept))


def _log_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.wal")
