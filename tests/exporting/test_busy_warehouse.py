"""Reading a release while an SQL client, in another process, holds the warehouse for writing."""

import errno
import shutil
import subprocess
import sys

import pytest

from sepsimart.dashboard.report import writing
from tests.support.commands import sepsimart

CLIENT = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print('open', flush=True); sys.stdin.read()"


@pytest.fixture(scope="module")
def busy_out(demo_out, tmp_path_factory):
    out = tmp_path_factory.mktemp("busy")
    command = [sys.executable, "-c", CLIENT, shutil.copy(demo_out / "warehouse.duckdb", out)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "open\n"
        yield out


@pytest.mark.parametrize(("command", "written"), [("report", "r.html"), ("freeze", "m.json"), ("export", "tables")])
def test_a_command_reads_a_copy_and_removes_it(busy_out, tmp_path, monkeypatch, command, written):
    monkeypatch.setattr(writing, "report_html", lambda tables: tables["release"].to_html())  # drawing takes long
    finished = sepsimart(command, tmp_path / written, "--out", busy_out)
    assert (finished.status, finished.err, (tmp_path / written).exists()) == (0, "", True)
    assert {entry.name for entry in busy_out.iterdir()} <= {"warehouse.duckdb", "disclosures"}


def test_without_room_for_a_copy_the_client_is_named(busy_out, tmp_path, monkeypatch):
    def fill_up(*arguments):
        raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(shutil, "copy", fill_up)
    finished = sepsimart("freeze", tmp_path / "m.json", "--out", busy_out)
    assert (finished.status, "has it open for writing" in finished.err) == (4, True)
    assert {entry.name for entry in busy_out.iterdir()} <= {"warehouse.duckdb", "disclosures"}
