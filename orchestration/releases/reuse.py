"""Takes tables from the last release, so that a run need not compute them again.

The warehouse lacks some tables that the analyses wrote, such as each step's part of `predictions`. Those are kept in
the study's cache, in a file named by the digest of the release's file. So they are never used with another release,
nor with one that somebody has edited.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

import duckdb

from sepsimart.orchestration.releases.draft import Draft
from sepsimart.python_assets.disk import move_in
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.warehouse.tables import declared_tables
from sepsimart.python_assets.warehouse.workspace import CACHE, RELEASES


def keep_for_reuse(draft: Draft, tables: Iterable[str]) -> None:
    """After publishing, cache those of the tables that the warehouse lacks."""
    execute, file = draft.database.connection.execute, draft.database.folder / "cached.duckdb"
    # The release is out, so a full disk here costs only a later refit.
    with suppress(OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException):
        (draft.out / CACHE).mkdir(exist_ok=True)
        for earlier in (draft.out / CACHE).glob("*.duckdb"):
            earlier.unlink()
        execute(f"attach {quoted(file)} as cached; begin")
        for table in tables:
            if not declared_tables()[table].is_published:
                execute(f'create table cached."{table}" as from "{table}"')
        execute("commit; checkpoint cached; detach cached")
        move_in(file, _cache_of(_release_file(draft.out, draft.release_id)))


def reuse(draft: Draft, to_compute: Callable[[set[str]], Collection[str]]) -> str:
    """Copy in every kept table but those that `to_compute`, given them all, names. Says what was done, for the log."""
    previous, execute = draft.previous, draft.database.connection.execute
    if not previous or draft.study.reads_catalogue or not draft.has_inputs_of(previous):
        return "Computing everything: there is no last release with these inputs, settings and code."
    release = _release_file(draft.out, previous.release_id)
    if not (release.exists() and not Path(f"{release}.wal").exists() and (cache := _cache_of(release)).exists()):
        return f"Computing everything: the working tables of release {previous.release_id} are not kept."
    # Closing the cursor rolls back, so a damaged cache leaves nothing half copied.
    try:
        with draft.database.connection.cursor() as copying:
            draft.reused = _copy(copying, {"released": release, "cached": cache}, to_compute)
    except duckdb.IOException:
        return f"Computing everything: the working tables of release {previous.release_id} are damaged."
    finally:
        execute("detach database if exists released; detach database if exists cached")
    return f"Taking {len(draft.reused)} tables from release {previous.release_id}, and computing the others."


def require_same_input(draft: Draft) -> None:
    """A table on a server can change between the decision to reuse and its landing."""
    if draft.reused and draft.previous and not draft.has_inputs_of(draft.previous):
        raise InputError(f"{draft.study.file}: an input changed during the run. Run again.")


def _copy(
    connection: duckdb.DuckDBPyConnection, files: dict[str, Path], to_compute: Callable[[set[str]], Collection[str]]
) -> frozenset[str]:
    for name, file in files.items():
        connection.execute(f"attach {quoted(file)} as {name} (read_only)")
    places = "select table_name, database_name from duckdb_tables() where list_contains(?, database_name)"
    kept = dict(connection.execute(places, [list(files)]).fetchall())
    taken = frozenset(kept).difference(to_compute(set(kept)))
    connection.begin()
    for table in taken:
        name = quoted(table, '"')
        connection.execute(f"create or replace table {name} as from {kept[table]}.{name}")
    connection.commit()
    return taken


def _release_file(out: Path, release_id: str) -> Path:
    """The kept copy, which no client holds open."""
    return out / RELEASES / f"{release_id}.duckdb"


def _cache_of(release: Path) -> Path:
    with release.open("rb") as stream:
        return release.parents[1] / CACHE / f"{hashlib.file_digest(stream, 'sha256').hexdigest()}.duckdb"
