"""A study's folder: who may read it, who holds it, and the scratch space of a run."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sepsimart.python_assets.errors import FolderBusyError, InputError
from sepsimart.python_assets.stopping import removed_at_forced_exit

WAREHOUSE = "warehouse.duckdb"
WORK_DATABASE = "work.duckdb"
RELEASES = "releases"
ATTEMPTS = "refresh_attempts.jsonl"
LAST_ATTEMPT = "last_attempt"
NOTIFIED = ".notified.json"
COPY_PREFIX = ".sepsimart-copy-"
DAGSTER_HOME = ".dagster"
CACHE = ".sepsimart-cache"
_LOCK = ".lock"
_SCRATCH = ".sepsimart-build"
_HIDDEN_ENTRIES = {NOTIFIED, DAGSTER_HOME, CACHE, _LOCK, _SCRATCH}
_OUR_ENTRIES = {WAREHOUSE, RELEASES, ATTEMPTS, LAST_ATTEMPT, "demo", "disclosures", *_HIDDEN_ENTRIES}


@contextmanager
def private_files() -> Iterator[None]:
    """Files made inside are for the owner and the group alone."""
    previous = os.umask(0o077)
    os.umask(previous | 0o027)
    try:
        yield
    finally:
        os.umask(previous)


def make_folder(out: Path) -> None:
    try:
        out.mkdir(mode=0o750, parents=True, exist_ok=True)
        # A folder that is shared with other things, such as /tmp, is not ours to close.
        if out.stat().st_uid == os.getuid() and {entry.name for entry in out.iterdir()} <= _OUR_ENTRIES:
            out.chmod(stat.S_IMODE(out.stat().st_mode) & ~stat.S_IRWXO)
    except OSError as error:
        raise _unwritable(out, error) from None


def _unwritable(out: Path, error: OSError) -> InputError:
    return InputError(f"{out}: cannot write in this folder ({error.strerror}). Use another --out.")


@contextmanager
def hold_folder(out: Path) -> Iterator[Path]:
    """Lock the folder and yield empty scratch space in it. The lock ends with the process, however that ends."""
    with private_files():
        lock = FileLock(out / _LOCK, blocking=False, mode=0o660, thread_local=False)
        make_folder(out)
        try:
            lock.acquire()
        except Timeout:
            raise FolderBusyError(f"{out}: another run holds this folder. Wait for it, or use another --out.") from None
        except OSError as error:
            raise _unwritable(out, error) from None
        scratch = out.absolute() / _SCRATCH
        try:
            for leftover in (scratch, *out.glob(f"{COPY_PREFIX}*")):
                shutil.rmtree(leftover, ignore_errors=True)
            scratch.mkdir()
            with removed_at_forced_exit(scratch):
                yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            lock.release()
