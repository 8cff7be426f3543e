"""Starts Dagster's page and daemon for some studies, and clears up after them."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from sepsimart.orchestration.cli.serving.home import fail_abandoned_runs, hold_home, write_workspace
from sepsimart.orchestration.cli.serving.process_group import process_group
from sepsimart.orchestration.definitions.refresh import refuse_other_study
from sepsimart.orchestration.definitions.schedules import scheduled_definitions
from sepsimart.orchestration.releases.kept import published_release
from sepsimart.python_assets.errors import FolderBusyError, InputError, SepsimartError
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.workspace import hold_folder, private_files
from sepsimart.python_assets.web.access import TOKEN_VARIABLE, choose_token
from sepsimart.python_assets.web.ports import listen, print_address

_PAGE = "sepsimart.orchestration.cli.serving.page"
# The `dagster-daemon` command, found without the PATH, which cron and systemd leave nearly empty.
_DAEMON = "from importlib.metadata import distribution; distribution('dagster').entry_points['dagster-daemon'].load()()"


def serve(studies: Sequence[Study], out: Path, port: int) -> None:
    """Runs until it is interrupted or terminated."""
    by_folder = _by_folder(studies, out)
    with private_files(), hold_home(out) as home, listen(port) as listener:
        for folder, study in by_folder.items():
            refuse_other_study(study, folder, published_release(folder))
            scheduled_definitions(study, folder)  # fails here, in plain words, rather than in the daemon's log
            schedule = f"at {study.schedule} ({study.timezone}) and " if study.schedule else ""
            print(f"{study.name}: publishes in {folder}, {schedule}when its files change.")
        # On a first start this also makes Dagster's databases, before several processes can race to do so.
        _clear_up(home, by_folder)
        try:
            _run_dagster(write_workspace(home, by_folder), listener)
        finally:
            _clear_up(home, by_folder)


def _by_folder(studies: Sequence[Study], out: Path) -> dict[Path, Study]:
    """The studies by output folder: `out` itself for one study, and a folder inside it for each of several."""
    if len({study.slug for study in studies}) < len(studies):
        raise InputError("Two of the studies have the same name. Give each its own `name`.")
    return {out if len(studies) == 1 else out / study.slug: study for study in studies}


def _run_dagster(workspace: Path, listener: socket.socket) -> None:
    token, home = choose_token(), workspace.parent
    print_address("Dagster's page", listener, token)
    with process_group() as (group, temporary), suppress(KeyboardInterrupt):
        environment = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
        # Dagster's code servers listen on Unix sockets in TMPDIR, and run code for whoever can connect.
        environment |= {"DAGSTER_HOME": str(home), "DAGSTER_DISABLE_TELEMETRY": "1", "TMPDIR": temporary}
        start = partial(subprocess.Popen, cwd=home, stdin=subprocess.DEVNULL, process_group=group)
        children = [
            start(
                [sys.executable, "-m", _PAGE, workspace, str(listener.fileno())],
                env=environment | {TOKEN_VARIABLE: token},
                pass_fds=[listener.fileno()],
            ),
            start([sys.executable, "-c", _DAEMON, "run", "--workspace", workspace], env=environment),
        ]
        while all(child.poll() is None for child in children):
            time.sleep(0.5)
        raise SepsimartError("Dagster's web server or daemon stopped; its log is above.")


def _clear_up(home: Path, folders: Iterable[Path]) -> None:
    fail_abandoned_runs(home)
    for folder in folders:
        # Locking a folder removes what a killed run left in it. If it is locked already, that run has done so.
        with suppress(FolderBusyError), hold_folder(folder):
            pass
