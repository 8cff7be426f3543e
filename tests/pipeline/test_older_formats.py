"""A warehouse of an older format opens, whole and unchanged, in everything that reads one."""

import os
import shutil
import subprocess
from pathlib import Path

import duckdb
import pytest
from filelock import FileLock

from sepsimart import Warehouse
from sepsimart.dashboard.sections.pages import pages
from sepsimart.python_assets.warehouse import older_formats
from sepsimart.python_assets.warehouse.connection import FORMAT_VERSION, open_warehouse
from sepsimart.python_assets.warehouse.tables import Column, Table, published_tables
from tests.dashboard.releases import opened, page
from tests.support.commands import SEPSIMART, sepsimart
from tests.support.warehouses import write_warehouse

COMMIT_OF_FORMAT = {1: "0307d25", 2: "3c76fca"}


def test_views_add_what_the_file_lacks_and_keep_the_rest(tmp_path, monkeypatch):
    columns = (
        Column("outcome", "integer", ""),
        Column("twice", "double", "", if_absent="2 * outcome"),
        Column("unknown", "varchar", ""),
    )
    declared = [Table(name, "", columns, "", True, {}) for name in ("stays", "new")]
    monkeypatch.setattr(older_formats, "published_tables", lambda: declared)
    warehouse = Warehouse(write_warehouse(tmp_path))
    stays = warehouse.sql("from stays")
    assert list(stays)[:4] == ["outcome", "twice", "unknown", "stay_id"]
    assert stays["twice"].tolist() == [0, 2] * 20
    assert stays["unknown"].isna().all()
    assert warehouse.sql("from new").shape == (0, 3)
    assert warehouse.sql("describe new")["column_type"].tolist() == ["INTEGER", "DOUBLE", "VARCHAR"]
    assert len(warehouse.sql("from markers")) == 7
    assert warehouse.sql("show tables")["name"].is_unique


@pytest.fixture(scope="session", params=COMMIT_OF_FORMAT)
def format_version(request):
    return request.param


@pytest.fixture(scope="session")
def written_then(tmp_path_factory, format_version):
    """The folder of the synthetic demo, as the code of that time writes it."""
    base = tmp_path_factory.getbasetemp()
    code = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / f"format-{format_version}"
    with FileLock(f"{code}.lock"):
        if not (code / "out" / "warehouse.duckdb").exists():
            git = ["git", "-C", Path(__file__).parents[2], "archive", COMMIT_OF_FORMAT[format_version]]
            if not shutil.which("git") or (archive := subprocess.run(git, capture_output=True)).returncode:
                pytest.skip("the older code is taken from the git history, which this copy lacks")
            code.mkdir(exist_ok=True)
            subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
            environment = os.environ | {"PYTHONPATH": str(code / "src"), "XDG_CACHE_HOME": str(code / "cache")}
            subprocess.run([*SEPSIMART, "demo", "--out", "out"], cwd=code, env=environment, check=True)
    return code / "out"


@pytest.fixture
def old(written_then, tmp_path):
    return shutil.copytree(written_then, tmp_path / "out")


@pytest.mark.slow
def test_every_stored_value_is_there_and_every_declared_column(old, format_version):
    file = old / "warehouse.duckdb"
    with open_warehouse(file) as current, duckdb.connect(shutil.copy(file, old / "copy.duckdb")) as stored:
        assert current.sql("select format_version from release").fetchall() == [(format_version,)]
        for (name,) in stored.sql("show tables").fetchall():
            rows = stored.table(name)
            assert current.table(name).select(*(f'"{column}"' for column in rows.columns)).fetchall() == rows.fetchall()
        for table in published_tables():
            assert current.table(table.name).columns[: len(table.columns)] == table.column_names
        assert current.sql("select distinct weight from stays where outcome is not null").fetchall() == [(1,)]
        assert current.sql("select distinct survival + cumulative_incidence from survival_curves").fetchall() == [(1,)]


@pytest.mark.slow
def test_every_reader_opens_it_and_none_changes_it(old, tmp_path):
    before = (old / "warehouse.duckdb").read_bytes()
    assert sepsimart("sql", "select count(*) from stays", "--format", "csv", "--out", old).out.split()[-1] == "135"
    for command in (
        ["releases"],
        ["report", tmp_path / "report.html"],
        ["export", tmp_path / "whole"],
        ["export", tmp_path / "shared", "--shareable"],
    ):
        finished = sepsimart(*command, "--out", old)
        assert finished.status == 0, finished.err
    with opened(old) as release:
        assert all(page(release, title) for title in pages())
    assert (old / "warehouse.duckdb").read_bytes() == before


@pytest.mark.slow
def test_the_next_run_carries_its_history_and_it_can_be_rolled_back_to(old):
    before, warehouse = (old / "warehouse.duckdb").read_bytes(), Warehouse(old)
    [old_id], n_metrics = warehouse.sql("from release")["release_id"], len(warehouse.sql("from metric_history"))
    assert sepsimart("run", old / "demo" / "study.yml", "--out", old).status == 0
    assert warehouse.sql("from release")["format_version"].tolist() == [FORMAT_VERSION]
    [_, latest] = warehouse.sql("from release_history order by release_id").to_dict("records")
    assert (latest["previous_release_id"], latest["n_added"], latest["n_removed"]) == (old_id, 0, 0)
    assert len(warehouse.sql("from metric_history where release_id = ?", [old_id])) == n_metrics
    assert sepsimart("rollback", "--out", old).status == 0
    assert (old / "warehouse.duckdb").read_bytes() == before
