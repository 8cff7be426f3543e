"""A group of processes that does not outlive the one that made it, even if that is killed."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import mkdtemp

from sepsimart.python_assets.stopping import GRACE_SECONDS

_SECONDS_BEFORE_KILL = GRACE_SECONDS + 0.5


@contextmanager
def process_group() -> Iterator[tuple[int, str]]:
    """Yield the group's id and a private temporary folder. A helper process removes both when its input pipe closes."""
    temporary = mkdtemp(prefix="sepsimart-")
    command = [sys.executable, "-P", "-m", __name__, temporary]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as leader:
        yield leader.pid, temporary


def _lead(temporary: str) -> None:
    """Wait for the pipe to close, then send the group SIGTERM, and later SIGKILL, since Dagster can ignore SIGTERM."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    sys.stdin.read()
    os.killpg(os.getpid(), signal.SIGTERM)
    time.sleep(_SECONDS_BEFORE_KILL)
    shutil.rmtree(temporary, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    _lead(sys.argv[1])
