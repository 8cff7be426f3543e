"""Real processes, killed, crowded and starved. After each fault the warehouse is a whole release, old or new."""

import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import pytest

from sepsimart import Warehouse
from tests.support.commands import SEPSIMART, sepsimart

pytestmark = pytest.mark.slow
CLEAN_FOLDER = {".lock", "last_attempt", ".sepsimart-cache", "releases", "warehouse.duckdb", "refresh_attempts.jsonl"}


def release_id(out):
    return Warehouse(out).sql("select release_id from release").iloc[0, 0]


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_sigkill_at_twenty_points(quick_study, tmp_path):
    script = Path(__file__).with_name("killed_runs.py")
    subprocess.run([sys.executable, script, quick_study(), tmp_path / "out"], check=True, timeout=3000)
    report = json.loads((tmp_path / "report.json").read_text())
    assert len(report) == 20
    for point in report:
        assert point["after"] | {"release_id": ""} == point["before"] | {"release_id": ""}
        assert point["next"] == 0
        assert set(point["left"]) <= CLEAN_FOLDER
    in_publishing = [(point["status"], point["after"] == point["before"]) for point in report[-5:]]
    assert in_publishing == [(-signal.SIGKILL, is_old) for is_old in (True, True, True, False, False)]


def test_two_runs_at_once_and_a_reader_throughout(published):
    study, out = published
    first, seen = release_id(out), set()
    with subprocess.Popen([*SEPSIMART, "run", study, "--out", out, "--force"]) as running:
        wait_for((out / ".sepsimart-build").exists, 120)
        assert sepsimart("run", study, "--out", out, "--force").status == 4
        while running.poll() is None:
            [row] = Warehouse(out).sql("select release_id, (select count(*) from index_scores) from release").to_numpy()
            seen.add(tuple(row))
            time.sleep(0.1)
    assert running.returncode == 0
    assert release_id(out) != first
    assert (first, 80) in seen <= {(first, 80), (release_id(out), 80)}


def test_a_client_that_holds_the_warehouse_for_writing_does_not_stop_a_run(published):
    study, out = published
    first = release_id(out)
    with duckdb.connect(out / "warehouse.duckdb") as client:
        subprocess.run([*SEPSIMART, "run", study, "--out", out, "--force"], check=True, timeout=600)
        assert client.sql("select release_id from release").fetchall() == [(first,)]
    assert len(Warehouse(out).sql("from release_history")) == 2


def test_a_full_disk(published, tmp_path):
    study, out = published
    disk = tmp_path / "disk"
    disk.mkdir()
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=200m none {disk}"
    if not shutil.which("unshare") or subprocess.run([*in_namespace, mount], check=False).returncode:
        pytest.skip("a small disk cannot be mounted here")
    run = shlex.join([*SEPSIMART, "run", str(study), "--out", f"{disk}/out", "--force"])
    script = f"""
        {mount} && cp -r {out} {disk}/out
        for free in 100000 2000000; do
            cat /dev/zero > {disk}/filler; truncate -s -$free {disk}/filler
            {run}; echo status $?
            cmp {out}/warehouse.duckdb {disk}/out/warehouse.duckdb && echo untouched
        done
        rm {disk}/filler; {run} > /dev/null; echo status $?; ls -A {disk}/out
    """
    finished = subprocess.run([*in_namespace, script], capture_output=True, text=True, timeout=900, check=True)
    lines = finished.stdout.splitlines()
    assert lines[:5] == ["status 1", "untouched", "status 1", "untouched", "status 0"]
    assert set(lines[5:]) <= CLEAN_FOLDER
    assert finished.stderr.count("the disk is full") == 2
