"""Starts Dagster's web server and daemon for some studies, on this machine's loopback address alone."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import yaml

from sepsimart.orchestration.ports import HOST, require_free_port
from sepsimart.orchestration.refresh import refuse_other_study
from sepsimart.orchestration.releases import published_release
from sepsimart.orchestration.schedules import scheduled_definitions
from sepsimart.orchestration.workspace import DAGSTER_HOME, make_folder, private_files
from sepsimart.python_assets.errors import InputError, SepsimartError
from sepsimart.python_assets.study.schema import Study

_INSTANCE = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # A schedule and a sensor may ask at once. Queued, the second finds nothing to do instead of a held folder.
    "concurrency": {"runs": {"max_concurrent_runs": 1}},
    "run_monitoring": {"enabled": True},
}
_LOCATION = """\
import sepsimart

definitions = sepsimart.dagster_definitions({study!r}, {out!r})
"""


def study_folders(studies: Sequence[Study], out: Path) -> list[Path]:
    """One study publishes in `out`, and several in a folder each inside it."""
    if len({study.slug for study in studies}) < len(studies):
        raise InputError("Two of the studies have the same name. Give each its own `name`.")
    return [out] if len(studies) == 1 else [out / study.slug for study in studies]


def serve(studies: Sequence[Study], out: Path, port: int) -> None:
    """Runs until it is interrupted or terminated."""
    home = out.absolute() / DAGSTER_HOME
    with private_files():
        make_folder(out)
        require_free_port(port)
        workspace = _write_home(home, studies, study_folders(studies, out))
        commands = (
            ["dagster_webserver", "--host", HOST, "--port", str(port), "--workspace", str(workspace)],
            ["dagster._daemon", "run", "--workspace", str(workspace)],
        )
        environment = os.environ | {"DAGSTER_HOME": str(home), "DAGSTER_DISABLE_TELEMETRY": "1"}
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGHUP, signal.default_int_handler)
        children: list[subprocess.Popen[bytes]] = []
        try:
            for command in commands:
                arguments = [sys.executable, "-m", *command]
                children.append(subprocess.Popen(arguments, env=environment, cwd=home, start_new_session=True))
            print(f"Dagster is starting at http://{HOST}:{port}. Ctrl-C stops it.", flush=True)
            while all(child.poll() is None for child in children):
                time.sleep(0.5)
            raise SepsimartError("Dagster's web server or daemon stopped; its log is above.")
        except KeyboardInterrupt:
            return
        finally:
            _stop(children)


def _write_home(home: Path, studies: Sequence[Study], folders: Sequence[Path]) -> Path:
    home.mkdir(exist_ok=True)
    locations = []
    for study, folder in zip(studies, folders, strict=True):
        refuse_other_study(study, folder, published_release(folder))
        scheduled_definitions(study, folder)  # fails here, in plain words, rather than in the daemon's log
        schedule = f"at {study.schedule} ({study.timezone}) and " if study.schedule else ""
        print(f"{study.name}: publishes in {folder}, {schedule}when its files change.")
        file = home / f"study_{study.slug}.py"
        file.write_text(_LOCATION.format(study=str(study.file), out=str(folder.absolute())), encoding="utf-8")
        locations.append({"python_file": {"relative_path": file.name, "location_name": study.slug}})
    (home / "dagster.yaml").write_text(yaml.safe_dump(_INSTANCE))
    (home / "workspace.yaml").write_text(yaml.safe_dump({"load_from": locations}))
    return home / "workspace.yaml"


def _stop(children: Sequence[subprocess.Popen[bytes]]) -> None:
    """Ask, then insist: Dagster's processes can ignore a request, and each has children of its own."""
    for child in children:
        child.terminate()
    deadline = time.monotonic() + 15
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(max(deadline - time.monotonic(), 0))
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
