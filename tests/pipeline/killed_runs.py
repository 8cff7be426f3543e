"""Run as a script by test_faults.py: kills runs at 20 points. It forks them, so that dbt is imported only once."""

import json
import os
import signal
import sys
import time
from importlib import import_module
from pathlib import Path

from sepsimart.orchestration.cli import main
from sepsimart.orchestration.definitions.dbt_runner import dbt_project
from sepsimart.orchestration.releases import kept as releases
from sepsimart.orchestration.releases import publishing
from sepsimart.python_assets.study_file import load_study

STUDY, OUT = sys.argv[1], Path(sys.argv[2])
# The moments of publishing are too short to hit by the clock: die before or after one of these calls.
PUBLISHING = [
    (publishing, "swap_in", "before"),
    (releases, "_keep", "before"),
    (releases, "_keep", "after"),
    (publishing, "swap_in", "after"),
    (publishing, "prune", "after"),
]
N_TIMED = 15


def die_at(module, name, when):
    original = getattr(module, name)

    def dying(*arguments):
        if when == "after":
            original(*arguments)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(module, name, dying)


def forked(arguments, *, kill_after=None, kill_at=None, output=os.devnull):
    child = os.fork()
    if not child:
        with Path(output).open("w") as sys.stdout:
            if kill_at:
                die_at(*kill_at)
            status = main([*arguments, "--out", str(OUT)])
        os._exit(status)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def published():
    query = "select release_id, count(*) as n_rows, sum(n_stays) as total from release, scores, metrics group by 1"
    output = OUT.parent / "published.json"
    assert forked(["sql", query, "--format", "json"], output=output) == 0
    return json.loads(output.read_text())[0]


if __name__ == "__main__":
    for heavy in ("great_expectations", "sepsimart.orchestration.definitions.job"):
        import_module(heavy)
    dbt_project(load_study(STUDY))
    run, start = ["run", STUDY, "--force"], time.monotonic()
    assert forked(run) == 0
    duration, report = time.monotonic() - start, []
    points = [{"kill_after": duration * 0.9 * step / N_TIMED} for step in range(1, N_TIMED + 1)]
    for point in points + [{"kill_at": moment} for moment in PUBLISHING]:
        before = published()
        status = forked(run, **point)
        after = published()
        report.append(
            {
                "before": before,
                "after": after,
                "status": status,
                # A run that finds nothing new clears up too, and is far quicker.
                "next": forked(run if "kill_at" in point else ["run", STUDY]),
                "left": sorted(path.name for path in OUT.iterdir()),
            }
        )
    (OUT.parent / "report.json").write_text(json.dumps(report))
