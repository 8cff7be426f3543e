"""The file of attempts beside the warehouse. A run adds a line when it starts, and another when it ends."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Literal
from uuid import uuid4

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.warehouse.workspace import ATTEMPTS, make_folder, private_files

Status = Literal["running", "published", "unchanged", "blocked", "failed", "export_failed", "interrupted"]
INTERRUPTED = "The run was stopped or killed before it ended."


def now() -> str:
    return datetime.now(UTC).replace(tzinfo=None).isoformat()


@dataclass
class Attempt:
    attempt_id: str = field(default_factory=lambda: uuid4().hex)
    started_at: str = field(default_factory=now)
    finished_at: str | None = None
    study: str | None = None
    status: Status = "running"
    cause: str | None = None
    failed_checks: list[str] = field(default_factory=list)
    release_id: str | None = None
    notify_error: str | None = None

    @property
    def went_well(self) -> bool:
        return self.status in ("published", "unchanged")


def read_attempts(out: Path) -> list[Attempt]:
    """The attempts, in the order in which they were last written.

    Their times are not used, since a clock can be wrong.
    """
    try:
        with (out / ATTEMPTS).open("rb") as file:
            is_live = not _try_lock(file, fcntl.LOCK_SH)
            lines = file.readlines()
    except OSError:
        return []
    attempts: dict[str, Attempt] = {}
    known = {each.name for each in fields(Attempt)}
    for line in lines:
        # A full disk or a power cut can leave half a line, and a later version may add keys.
        with suppress(ValueError, KeyError, TypeError):
            record = json.loads(line)
            attempts.pop(record["attempt_id"], None)
            attempts[record["attempt_id"]] = Attempt(**{key: record[key] for key in known & record.keys()})
    unfinished = [attempt for attempt in attempts.values() if attempt.status == "running"]
    for attempt in unfinished[:-1] if is_live else unfinished:
        attempt.status, attempt.cause = "interrupted", INTERRUPTED
    return list(attempts.values())


@contextmanager
def open_log(out: Path, warn: Callable[[str], None]) -> Iterator[Callable[[Attempt], None]]:
    """Yields a function that records an attempt. If the file cannot be written, it warns and the run goes on.

    A run locks the file while it lasts. The lock ends with the process, so a reader can tell a run that was killed.
    """
    with ExitStack() as closing:
        try:
            file = closing.enter_context(_open_to_append(out))
            # A reader holds the lock for a moment, and another run for longer.
            deadline = time.monotonic() + 0.5
            while not (is_alone := _try_lock(file, fcntl.LOCK_EX)) and time.monotonic() < deadline:
                time.sleep(0.01)
        except (OSError, InputError):
            file, is_alone = None, False

        def write(attempt: Attempt) -> None:
            if attempt.status == "running" and not is_alone:
                return
            with suppress(OSError):
                if file:
                    file.write(json.dumps(asdict(attempt)).encode() + b"\n")
                    os.fsync(file.fileno())
                    return
            if attempt.status != "running":
                warn(f"{out / ATTEMPTS}: this run could not be recorded. Check the disk and the permissions.")

        yield write


@contextmanager
def _open_to_append(out: Path) -> Iterator[IO[bytes]]:
    with private_files():
        make_folder(out)
        with suppress(FileExistsError):
            (out / ATTEMPTS).touch(exist_ok=False)
            (out / ATTEMPTS).chmod(0o660)  # as the folder's lock is: whoever may run the study
    with (out / ATTEMPTS).open("a+b", buffering=0) as file:
        if file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":
            file.write(b"\n")
        yield file


def _try_lock(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
