"""The folder in which Dagster keeps its settings and its record of runs."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import yaml
from filelock import FileLock, Timeout

from sepsimart.python_assets.errors import FolderBusyError
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.warehouse.workspace import DAGSTER_HOME, make_folder

_INSTANCE = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # A schedule and a sensor may both ask for a run. In a queue the second waits, instead of finding the folder locked.
    "concurrency": {"runs": {"max_concurrent_runs": 1}},
    "run_monitoring": {"enabled": True},
}
_LOCATION = """\
from pathlib import Path

from sepsimart.orchestration.definitions.refresh import load_or_report
from sepsimart.orchestration.definitions.schedules import scheduled_definitions

out = Path({out!r})
definitions = scheduled_definitions(load_or_report(Path({study!r}), out), out, served_since={now!r})
"""
_UNDER_WAY = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]


@contextmanager
def hold_home(out: Path) -> Iterator[Path]:
    """Lock Dagster's folder for this `serve`.

    Any run recorded as under way at its start or end is then known to be dead.
    """
    home = out.absolute() / DAGSTER_HOME
    make_folder(out)
    make_folder(home)
    try:
        held = FileLock(home / "serve.lock", blocking=False, mode=0o660).acquire()
    except Timeout:
        raise FolderBusyError(f"{out}: another `sepsimart serve` holds this folder. Stop it first.") from None
    with held:
        (home / "dagster.yaml").write_text(yaml.safe_dump(_INSTANCE))
        yield home


def write_workspace(home: Path, studies: Mapping[Path, Study]) -> Path:
    """Write Dagster's workspace file, with a code location for each study. `studies` is keyed by output folder."""
    locations = []
    for folder, study in studies.items():
        file = home / f"study_{study.slug}.py"
        code = _LOCATION.format(study=str(study.file), out=str(folder.absolute()), now=time.time())
        file.write_text(code, encoding="utf-8")
        locations.append({"python_file": {"relative_path": file.name, "location_name": study.slug}})
    workspace = home / "workspace.yaml"
    workspace.write_text(yaml.safe_dump({"load_from": locations}))
    return workspace


def fail_abandoned_runs(home: Path) -> None:
    """Mark unfinished runs as failed.

    Dagster does not notice that their process is gone, and they would block the queue.
    """
    with dg.DagsterInstance.from_config(str(home)) as instance:
        for run in instance.get_runs(dg.RunsFilter(statuses=_UNDER_WAY)):
            instance.report_run_failed(run, "`sepsimart serve` was stopped during this run.")
