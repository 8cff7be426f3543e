"""Every run is a row of `refresh_attempts`, and the dashboard's banner tells of the last."""

import signal
import stat
import subprocess
import sys
from datetime import datetime, timedelta

import dagster as dg
import pytest

import sepsimart as library
from sepsimart import InputError, Warehouse
from sepsimart.dashboard.app.freshness import banner
from sepsimart.orchestration.definitions import refresh
from sepsimart.orchestration.definitions.schedules import QUIET_SECONDS, watch_inputs
from sepsimart.python_assets.warehouse.attempts import Attempt
from sepsimart.python_assets.warehouse.workspace import hold_folder
from tests.dashboard.releases import words
from tests.support.commands import sepsimart

NOW = datetime(2025, 1, 10, 8)
SHOWN = ("20250101-023000-000", datetime(2025, 1, 1, 2, 30))
WAITING_RUN = """
import sys
from pathlib import Path
from sepsimart.orchestration.definitions.refresh import open_refresh
with open_refresh(*map(Path, sys.argv[1:])):
    print("running", flush=True)
    sys.stdin.read()
"""


def attempts(out):
    return Warehouse(out).sql("from refresh_attempts order by attempt")


def statuses(out):
    return attempts(out)["status"].tolist()


def test_unchanged_busy_and_broken_runs_from_the_command_line_and_from_python(published):
    study, out = published
    assert sepsimart("run", study, "--out", out).status == 0
    with hold_folder(out):
        assert sepsimart("run", study, "--out", out).status == 4
    study.write_text("name: [")
    with pytest.raises(InputError):
        library.run(study, out)
    rows = attempts(out)
    assert rows["status"].tolist() == ["unchanged", "failed", "failed"]
    for cause, part in zip(rows["cause"], ("Nothing has changed", "another run holds", "not valid YAML"), strict=True):
        assert part in cause
    assert (rows["started_at"] <= rows["finished_at"]).all()
    joined = "select status from refresh_attempts join release using (release_id)"
    assert sepsimart("sql", joined, "--format", "csv", "--out", out).out.split() == ["status", "unchanged"]


def test_a_run_without_its_input_names_the_last_release(published):
    study, out = published
    next(study.parent.glob("*.csv")).unlink()
    assert sepsimart("run", study, "--out", out).status == 2
    assert attempts(out)["release_id"].tolist() == Warehouse(out).sql("from release")["release_id"].tolist()


def test_they_can_be_queried_where_nothing_was_ever_published(quick_study, tmp_path):
    out = tmp_path / "it's [new]"
    assert sepsimart("run", tmp_path / "mistyped.yml", "--out", out).status == 2
    assert not out.exists()
    assert sepsimart("run", quick_study(markres={}), "--out", out).status == 2
    assert "markres" in sepsimart("sql", "select cause from refresh_attempts", "--out", out).out
    assert "no warehouse yet" in sepsimart("sql", "from stays", "--out", out).err
    assert [path for path in (out, *out.iterdir()) if path.stat().st_mode & stat.S_IRWXO] == []


def test_a_killed_run_and_a_torn_line(published):
    study, out = published
    command = [sys.executable, "-c", WAITING_RUN, study, out]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        assert sepsimart("run", study, "--out", out).status == 4
        assert statuses(out) == ["running", "failed"]
        run.send_signal(signal.SIGKILL)
    assert statuses(out) == ["interrupted", "failed"]
    with (out / "refresh_attempts.jsonl").open("a") as log:
        log.write('{"attempt_id": "a", "sta')
    with refresh.open_refresh(study, out):
        assert statuses(out) == ["interrupted", "failed", "running"]
    assert statuses(out) == ["interrupted", "failed", "unchanged"]


def test_ctrl_c_a_failed_export_and_a_fault_that_quotes_data(published, quick_study, monkeypatch):
    _, out = published
    (out.parent / "taken").write_text("")
    assert sepsimart("run", quick_study(export=[{"to": "taken/tables"}]), "--out", out).status == 5
    monkeypatch.setenv("SEPSIMART_DEBUG", "1")
    for error in (KeyboardInterrupt(), ValueError("stay00042")):

        def run_job(build, error=error):
            raise error

        monkeypatch.setattr(refresh, "run_job", run_job)
        sepsimart("run", quick_study(), "--out", out, "--force")
    assert statuses(out) == ["export_failed", "interrupted", "failed"]
    assert "ValueError" in attempts(out)["cause"][2]
    assert "stay00042" not in (out / "refresh_attempts.jsonl").read_text()


@pytest.mark.slow
def test_runs_under_dagster(published, quick_study):
    study, out = published
    job = library.dagster_definitions(study, out).resolve_job_def("refresh_test")
    for n_stays in (80, 50, 90):
        quick_study(n_stays)
        job.execute_in_process(raise_on_error=False)
    assert job.execute_in_process(asset_selection=[dg.AssetKey(["test", "raw_stays"])]).success
    study.write_text("name: [")
    job.execute_in_process(raise_on_error=False)
    rows = attempts(out)
    assert rows["status"].tolist() == ["unchanged", "blocked", "published", "published", "failed"]
    assert list(rows["failed_checks"][1]).count("cohort_has_not_shrunk") == 1
    assert rows["release_id"][3] == Warehouse(out).sql("from release")["release_id"][0]


def test_a_study_that_dagster_cannot_load_is_recorded_once(quick_study, tmp_path):
    for _ in range(3):
        with pytest.raises(InputError):
            library.dagster_definitions(quick_study(markres={}), tmp_path / "out")
    assert statuses(tmp_path / "out") == ["failed"]


def test_the_sensor_asks_for_one_run_when_an_input_stays_missing(quick_study):
    study, cursor, n_requests = quick_study(), None, 0
    study.with_name("stays.csv").unlink()
    for tick in range(4):
        result = watch_inputs(study, cursor, now=tick * QUIET_SECONDS)
        cursor, n_requests = result.cursor or cursor, n_requests + len(result.run_requests or ())
    assert n_requests == 1


def attempt(status, hours_ago=5, **keys):
    return Attempt(started_at=(NOW - timedelta(hours=hours_ago)).isoformat(), status=status, **keys)


def test_the_banner_warns_with_the_cause_and_the_age_also_while_the_next_run_is_under_way():
    log = [attempt("published", 220), attempt("blocked", cause="The gate:\n- <b>smaller</b>"), attempt("running", 0)]
    [block] = banner(log, SHOWN, NOW)
    assert block.tone == "warning"
    assert block.title == (
        "The last refresh, 5 hours ago, was blocked. This release was built 9 days ago. A refresh is running now."
    )
    assert "&lt;b&gt;smaller" in words([block])


@pytest.mark.parametrize(
    ("log", "shown", "expected"),
    [
        ([], SHOWN, "This release was built 9 days ago."),
        ([attempt("failed", 1, cause="No such file.")], None, "The last refresh, 1 hour ago, failed."),
        ([attempt("unchanged", 47)], SHOWN, "47 hours ago, found that nothing had changed. This release was built 9"),
        ([attempt("published", release_id="20250110-030000-000")], SHOWN, "put back in place of release 20250110"),
        ([attempt("published", notify_error="notify 1: set HOOK")], SHOWN, "notify 1: set HOOK"),
        ([], ("20990101-000000-000", datetime(2099, 1, 1)), "by a clock that was ahead"),
    ],
)
def test_the_banners_words(log, shown, expected):
    assert expected in words(banner(log, shown, NOW))
