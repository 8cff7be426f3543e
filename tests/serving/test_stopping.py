"""A run that would never end is stopped by a signal, and leaves the last release and nothing else."""

import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from sepsimart import Warehouse
from sepsimart.python_assets.threads import run_all


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "stop"),
    [("fits_in_the_job", signal.SIGTERM), ("main_thread", signal.SIGINT), ("query", signal.SIGTERM)],
)
def test_a_signal_ends_an_endless_run(demo_out, tmp_path, where, stop):
    out = shutil.copytree(demo_out, tmp_path / "out")
    study, before = demo_out.parent / "input" / "study.yml", (out / "warehouse.duckdb").read_bytes()
    command = [sys.executable, Path(__file__).with_name("endless_run.py"), where, "run", study, "--out", out, "--force"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # as a script's `&` does
    ) as running:
        try:
            assert running.stdout.readline() == "stuck\n"
            time.sleep(0.5)
            assert (out / ".sepsimart-build").exists()
            running.send_signal(stop)
            said = running.communicate(timeout=60)[1]
        finally:
            running.kill()
    assert (running.returncode, said.splitlines()[-1]) == (130, "Interrupted.")
    assert not (out / ".sepsimart-build").exists()
    assert (out / "warehouse.duckdb").read_bytes() == before
    assert Warehouse(out).sql("select arg_max(status, started_at) from refresh_attempts").iloc[0, 0] == "interrupted"


def test_an_interrupt_does_not_wait_for_the_fits_under_way():
    has_begun, may_end, ended = threading.Event(), threading.Event(), []

    def fit(is_long):
        if is_long:
            has_begun.set()
            ended.append(may_end.wait(10))

    def interrupt(message):
        has_begun.wait(10)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_all(fit, [False, True], progress=interrupt)
    assert ended == []
    may_end.set()
