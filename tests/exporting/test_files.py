"""Exports to Parquet, CSV and a workbook."""

import csv
import errno
import fcntl
import stat
from datetime import datetime

import duckdb
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

from sepsimart.orchestration.exports import folder, workbook
from sepsimart.python_assets.sharing import contents
from sepsimart.python_assets.sharing.shareable import sharing_rules
from sepsimart.python_assets.warehouse.tables import published_tables
from tests.support.commands import sepsimart
from tests.support.warehouses import HOSTILE, write_warehouse


@pytest.fixture
def out(tmp_path):
    return write_warehouse(tmp_path / "out")


def export(out, *arguments):
    finished = sepsimart("export", *arguments, "--out", out)
    assert (finished.status, finished.err) == (0, "")


def refusal(out, *arguments):
    finished = sepsimart("export", *arguments, "--out", out)
    assert finished.status == 2
    return finished.err


def snapshot(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_parquet_holds_every_table_exactly(demo, demo_out, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "BATCH_ROWS", 1000)
    export(demo_out, tmp_path / "x")
    with duckdb.connect(demo.path, read_only=True) as warehouse:
        for table in published_tables():
            written = warehouse.read_parquet(str(tmp_path / "x" / f"{table.name}.parquet"))
            original = warehouse.table(table.name)
            assert (written.types, written.fetchall()) == (original.types, original.fetchall())
    assert pq.read_schema(tmp_path / "x" / "stays.parquet").field("stay_id").metadata[b"description"] == b"The stay."


def test_a_shareable_export_replaces_a_full_one_whole(demo, demo_out, tmp_path):
    export(demo_out, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / ".sepsimart-export-killed").mkdir()
    export(demo_out, tmp_path, "--shareable", "--format", "csv")
    expected = {
        *(f"{name}.csv" for name in [*sharing_rules(), "data_dictionary"]),
        "sepsimart-export.json",
        "notes.txt",
    }
    assert snapshot(tmp_path).keys() == expected
    text = b"".join(snapshot(tmp_path).values()).decode()
    assert not [stay for stay in demo.sql("from stays")["stay_id"] if stay in text]
    assert ",nan" not in text
    assert pd.read_csv(tmp_path / "outcome_by_tier.csv")["is_suppressed"].any()
    assert "its readers would get patient data" in refusal(demo_out, tmp_path)


def test_text_is_no_formula_in_csv(out, tmp_path):
    export(out, tmp_path / "x", "--format", "csv")
    printed = sepsimart("sql", "select marker, plausible_low from markers", "--format", "csv", "--out", out).out
    for text in ((tmp_path / "x" / "markers.csv").read_text(), printed):
        rows = list(csv.DictReader(text.splitlines(keepends=True)))
        assert [row["marker"] for row in rows] == [f"'{name}" if name[0] in "=@-" else name for name in HOSTILE]
        assert {row["plausible_low"] for row in rows} == {"-1.5"}
    assert pd.read_csv(tmp_path / "x" / "release.csv")["study"][0] == "'=1+1"


def test_the_workbook_keeps_text_and_types_and_long_tables(out, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 400)
    write_warehouse(out, n_stays=800)
    with duckdb.connect(out / "warehouse.duckdb") as connection:
        connection.execute("create table model_imputers as select 1 as imputation, repeat('x', 40000) as parameters")
    export(out, tmp_path / "x.xlsx")
    book = openpyxl.load_workbook(tmp_path / "x.xlsx")
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in book["markers"]["A"][1:]] == [
        (name, "s", None) for name in HOSTILE
    ]
    assert (book["release"]["B2"].value, book["release"]["B2"].data_type) == ("=1+1", "s")
    assert [name for name in book.sheetnames if name.startswith("stays")] == ["stays", "stays (2)"]
    rows = [row for name in ("stays", "stays (2)") for row in list(book[name].values)[1:]]
    assert [row[0] for row in rows] == [f"{number:05d}" for number in range(800)]
    assert rows[3][:7] == ("00003", "person3", 1, None, 1, None, datetime(2024, 2, 29, 23, 59))
    assert "40,000 characters" in book["model_imputers"]["B2"].value


def test_a_workbook_too_large_to_open_is_refused_before_it_is_written(out, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_CELLS", 50_000)
    export(out, tmp_path / "new" / "x.xlsx")
    before = snapshot(tmp_path / "new")
    assert "Export Parquet" in refusal(write_warehouse(out, "r2", n_stays=10_000), tmp_path / "new" / "x.xlsx")
    assert snapshot(tmp_path / "new") == before


def test_sheet_names_fit_and_differ():
    names = [workbook.sheet_name(table.name, part) for table in published_tables() for part in (1, 2, 100)]
    assert len(set(names)) == len(names)
    assert max(map(len, names)) <= 31


def test_a_workbook_is_replaced_until_somebody_saves_it(out, tmp_path):
    file = tmp_path / "x.xlsx"
    export(out, file)
    export(write_warehouse(out, "r2"), file, "--shareable")
    book = openpyxl.load_workbook(file)
    assert book["release"]["A2"].value == "r2"
    assert not ({table.name for table in published_tables()} - sharing_rules().keys()) & set(book.sheetnames)
    assert "patient data" in refusal(out, file)
    book.save(file)
    saved = file.read_bytes()
    assert "saved since" in refusal(out, file, "--shareable")
    assert file.read_bytes() == saved


def test_files_that_it_did_not_make_are_kept(out, tmp_path):
    target = tmp_path / "x"
    target.mkdir()
    (target / "stays.csv").write_text("the hospital's own")
    assert "stays.csv is not from this export" in refusal(out, target, "--format", "csv")
    assert "stays.csv is not from this export" in refusal(out, target, "--shareable")
    assert snapshot(target) == {"stays.csv": b"the hospital's own"}
    export(out, target)
    assert "study '=1+1'" in refusal(write_warehouse(tmp_path / "other", study="other"), target)
    (target / "stays.parquet").write_text("edited")
    assert "has been changed" in refusal(out, target)


def test_a_full_disk_leaves_the_last_export(out, tmp_path, monkeypatch):
    export(out, tmp_path / "x")
    before, write = snapshot(tmp_path / "x"), folder._write_parquet

    def fill_up(exported, file):
        write(exported, file)
        if file.stem == "stays":
            raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(folder, "_write_parquet", fill_up)
    assert "No space left" in refusal(write_warehouse(out, "r2"), tmp_path / "x")
    assert snapshot(tmp_path / "x") == before


def test_an_export_that_is_interrupted_among_its_renames_is_finished_by_the_next(out, tmp_path, monkeypatch):
    export(out, tmp_path / "x")
    move = folder.move_in

    def interrupt(file, target):
        move(file, target)
        if file.stem == "release":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(folder, "move_in", interrupt)
        assert sepsimart("export", tmp_path / "x", "--out", write_warehouse(out, "r2", n_stays=50)).status == 130
    export(out, tmp_path / "x")
    assert len(pd.read_parquet(tmp_path / "x" / "stays.parquet")) == 50


@pytest.mark.parametrize(
    ("name", "read"),
    [("x", lambda x: pd.read_parquet(x / "release.parquet")), ("x.xlsx", lambda x: pd.read_excel(x, "release"))],
)
def test_an_export_that_waited_for_a_runs_export_writes_no_older_release(out, tmp_path, monkeypatch, name, read):
    def let_a_run_go_first(*arguments):
        monkeypatch.undo()
        export(write_warehouse(out, "r2"), tmp_path / name)
        fcntl.flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", let_a_run_go_first)
    export(out, tmp_path / name)
    assert read(tmp_path / name)["release_id"][0] == "r2"


def test_without_a_warehouse_no_folder_is_made(tmp_path):
    assert "no warehouse yet" in refusal(tmp_path, tmp_path / "x")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["new/x", "new/x.xlsx"])
def test_exports_are_closed_to_others(out, tmp_path, name):
    export(out, tmp_path / name)
    made = [tmp_path / "new", *(tmp_path / "new").rglob("*")]
    assert len(made) > 1
    assert not [path for path in made if path.stat().st_mode & stat.S_IRWXO]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x.csv"], "give a folder"),
        (["x", "--format", "xlsx"], "go together"),
        (["x", "--schema", "s"], "is for a postgresql"),
        (["ftp://user:hunter2@a.invalid"], "PGPASSWORD"),
        (["s3://bucket"], "is a folder"),
        (["out/warehouse.duckdb"], "needs a folder"),
    ],
)
def test_a_destination_that_makes_no_sense(out, monkeypatch, arguments, message):
    monkeypatch.chdir(out.parent)
    said = refusal(out, *arguments)
    assert message in said
    assert "hunter2" not in said
