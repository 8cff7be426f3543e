"""Exports to a real PostgreSQL server."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sepsimart.orchestration.exports.export import export as export_release
from sepsimart.orchestration.exports.postgres import Schema
from sepsimart.python_assets.sharing.contents import Stamp
from sepsimart.python_assets.warehouse.tables import published_tables
from tests.support.commands import sepsimart
from tests.support.postgres import postgres  # noqa: F401
from tests.support.warehouses import HOSTILE, write_warehouse

pytestmark = pytest.mark.xdist_group("postgres")


@pytest.fixture
def server(postgres, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PGPASSWORD", postgres.password)
    return postgres


@pytest.fixture
def database(server):
    with server.connect() as connection:
        yield connection
        connection.execute("drop schema if exists sepsimart cascade")


@pytest.fixture
def export(server, tmp_path):
    def run(*arguments, release="r1", n_stays=40):
        out = write_warehouse(tmp_path, release, n_stays=n_stays)
        return sepsimart("export", server.url, "--out", out, *arguments)

    return run


def one(database, query):
    return database.execute(query).fetchone()[0]


def test_the_demo_arrives_with_its_values_and_comments(server, database, demo, demo_out):
    assert sepsimart("export", server.url, "--out", demo_out).status == 0
    counts = " union all ".join(f"select '{t.name}', count(*) from {{0}}{t.name}" for t in published_tables())
    assert dict(database.execute(counts.format("sepsimart."))) == dict(demo.sql(counts.format("")).to_numpy())
    scores = dict(database.execute("select stay_id, bei from sepsimart.stay_scores"))
    assert scores == dict(demo.sql("select stay_id, bei from stay_scores").to_numpy())
    assert one(database, "select obj_description('sepsimart.stays'::regclass)") == "One row per stay of the cohort."
    assert one(database, "select col_description('sepsimart.stays'::regclass, 1)") == "The stay."


def test_a_reader_sees_one_whole_release_during_the_swap_and_keeps_its_grants(
    server, database, export, monkeypatch, tmp_path
):
    assert export().status == 0
    database.execute(
        """
        create view sepsimart.size as select release_id, (select count(*) from sepsimart.stays) from sepsimart.release;
        create role reader; grant usage on schema sepsimart to reader;
        grant select on all tables in schema sepsimart to reader
        """
    )
    query = "select release_id, count, (select count(*) from sepsimart.stays) from sepsimart.size"
    loaded, may_commit, record = threading.Event(), threading.Event(), Schema._record

    def pause_before_the_end(*arguments):
        record(*arguments)
        loaded.set()
        may_commit.wait(60)

    monkeypatch.setattr(Schema, "_record", pause_before_the_end)
    with server.connect() as reader, ThreadPoolExecutor(1) as pool:
        reader.execute("set role reader; set lock_timeout = '1s'")
        out = write_warehouse(tmp_path, "r2", n_stays=5000)
        swap, seen = pool.submit(export_release, out, Schema(server.url, "sepsimart"), shareable=False), set()
        try:
            while not (loaded.wait(0.01) or swap.done()):
                seen.update(reader.execute(query))
            assert reader.execute(query).fetchall() == [("r1", 40, 40)]
        finally:
            may_commit.set()
        while not swap.done():
            seen.update(reader.execute(query))
        seen.update(reader.execute(query))
    assert swap.result().stamp.release_id == "r2"
    assert seen == {("r1", 40, 40), ("r2", 5000, 5000)}


def test_a_view_on_a_table_that_must_go_stops_it_all(database, export):
    export()
    database.execute("create view sepsimart.my_list as select stay_id from sepsimart.stays")
    finished = export("--shareable", release="r2")
    assert finished.status == 2
    assert "view sepsimart.my_list depends on table sepsimart.stays" in finished.err
    assert one(database, "select release_id from sepsimart.release") == "r1"
    database.execute("drop view sepsimart.my_list")
    assert export("--shareable", release="r2").status == 0
    assert one(database, "select to_regclass('sepsimart.stays')") is None
    assert one(database, "select is_suppressed from sepsimart.release") is False
    assert "patient data" in export().err


def test_a_table_that_it_did_not_make_is_kept(server, database, export):
    export()
    assert Schema(server.url, "sepsimart").holds(Stamp("=1+1", "r1", shareable=False))
    database.execute("drop table sepsimart.stays; create table sepsimart.stays as select 'mine' as whose")
    assert not Schema(server.url, "sepsimart").holds(Stamp("=1+1", "r1", shareable=False))
    assert "stays, which sepsimart did not make" in export(release="r2").err
    assert one(database, "select whose from sepsimart.stays") == "mine"


def test_names_and_text_stay_text(database, export):
    assert export("--schema", 'A "b"; %s').status == 0
    assert [name for (name,) in database.execute('select marker from "A ""b""; %s".markers')] == HOSTILE


def test_no_message_holds_a_password(server, export, monkeypatch, tmp_path):
    monkeypatch.setenv("PGPASSWORD", "hunter2")
    wrong = export()
    in_address = sepsimart("export", server.url.replace("@", ":hunter2@"), "--out", tmp_path)
    for finished in (wrong, in_address):
        assert finished.status == 2
        assert "PGPASSWORD" in finished.err
        assert "hunter2" not in finished.err + finished.out
