"""A private place beside a destination, where files are finished before they get their names."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.stopping import removed_at_forced_exit
from sepsimart.python_assets.warehouse.workspace import private_files

PREFIX = ".sepsimart-export-"


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Locks the folder and yields scratch space in it. Any scratch space found there is left from a killed export."""
    try:
        with private_files():
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                for leftover in folder.glob(f"{PREFIX}*"):
                    shutil.rmtree(leftover, ignore_errors=True)
                with TemporaryDirectory(dir=folder, prefix=PREFIX) as scratch, removed_at_forced_exit(scratch):
                    yield Path(scratch)
            finally:
                os.close(descriptor)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else type(error).__name__
        raise InputError(f"{folder}: cannot write in this folder ({cause}). Fix that, or use another one.") from None
