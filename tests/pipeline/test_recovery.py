"""A warehouse that is damaged or gone, and a clock that is wrong."""

import shutil
from datetime import datetime

import duckdb
import pytest

from sepsimart import Warehouse
from sepsimart.orchestration.definitions.refresh import open_refresh
from sepsimart.orchestration.releases import draft
from sepsimart.orchestration.releases.kept import next_release_id, prune, read_release
from sepsimart.python_assets.warehouse.connection import DamagedError
from tests.support.commands import sepsimart

HEADERS = 3 * 4096
FIRST, SECOND, THIRD = (f"2025010{day}-023000-000" for day in (1, 2, 3))
FUTURE = "20990101-023000-000"


def write_release(file, history):
    """The least that counts as a release, with a table of several blocks."""
    file.parent.mkdir(exist_ok=True)
    with duckdb.connect(file, config={"default_block_size": 16384}) as warehouse:
        warehouse.execute("create table release_history as select unnest(?) as release_id", [history])
        warehouse.execute(
            f"""
            create table release as select '{history[-1]}' as release_id, 1 as format_version, '' as study,
                timestamp '2025-01-01' as published_at, '' as model_id, '' as input_digest, '' as study_digest,
                '' as code_digest, true as has_stay_ids;
            create table sample_accounting as select 'all' as analysis_set, 1 as n_stays, 0 as n_events;
            create table scores as select hash(range) / 7 as risk_score, md5(range::text) as stay_id from range(3000)
            """
        )


def write_folder(out, published, *kept):
    """Each release is given by its history."""
    write_release(out / "warehouse.duckdb", published)
    for history in kept:
        write_release(out / "releases" / f"{history[-1]}.duckdb", history)


def flip(file, offset):
    with file.open("r+b") as stream:
        stream.seek(offset)
        [byte] = stream.read(1)
        stream.seek(offset)
        stream.write(bytes([byte ^ 1]))


def damage_scores(file):
    """One bit, in a block that only a reader of `scores` meets."""
    with duckdb.connect(file, read_only=True) as warehouse:
        [(size,)] = warehouse.sql("select block_size from pragma_database_size()").fetchall()
        [(block,)] = warehouse.sql("select max(block_id) from pragma_storage_info('scores')").fetchall()
    flip(file, HEADERS + block * size + 100)


def history(out):
    return Warehouse(out).sql("select release_id from release_history order by release_id")["release_id"].tolist()


def kept(out):
    return sorted(file.stem for file in (out / "releases").glob("2*.duckdb"))


def test_one_bit_in_any_block_is_noticed(tmp_path):
    file = tmp_path / "release.duckdb"
    write_release(file, [FIRST])
    with duckdb.connect(file, read_only=True) as warehouse:
        assert warehouse.sql("select free_blocks from pragma_database_size()").fetchall() == [(0,)]
    offsets = [100, 4196, 8292, *range(HEADERS + 9000, file.stat().st_size, 16384)]
    assert len(offsets) > 10
    for offset in offsets:
        flip(file, offset)
        with pytest.raises(DamagedError):
            read_release(file)
        flip(file, offset)
    assert read_release(file).release_id == FIRST


@pytest.mark.parametrize("size", [0, 5000, -16384])
def test_a_file_that_was_cut_short_is_noticed(tmp_path, size):
    write_release(file := tmp_path / "release.duckdb", [FIRST])
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(DamagedError):
        read_release(file)


def test_a_damaged_release_is_listed_as_such_and_cannot_be_rolled_back_to(tmp_path):
    write_folder(tmp_path, [FIRST, SECOND, THIRD], [FIRST], [FIRST, SECOND])
    damage_scores(tmp_path / "releases" / f"{SECOND}.duckdb")
    for named in ([], [SECOND]):
        refused = sepsimart("rollback", *named, "--out", tmp_path)
        assert (refused.status, "is damaged" in refused.err, history(tmp_path)[-1]) == (2, True, THIRD)
    listed = [line.split() for line in sepsimart("releases", "--out", tmp_path).out.splitlines()[2:]]
    assert [(line[0], line[-1]) for line in listed] == [(THIRD, "published"), (SECOND, "damaged"), (FIRST, "0")]
    assert sepsimart("rollback", FIRST, "--out", tmp_path).status == 0


def test_a_damaged_warehouse_says_so_and_is_set_aside_by_a_rollback(tmp_path):
    write_folder(tmp_path, [FIRST, SECOND], [FIRST])
    damage_scores(tmp_path / "warehouse.duckdb")
    damaged = (tmp_path / "warehouse.duckdb").read_bytes()
    assert "this warehouse is damaged" in sepsimart("sql", "from scores", "--format", "csv", "--out", tmp_path).err
    assert sepsimart("rollback", "--out", tmp_path).status == 0
    assert history(tmp_path) == [FIRST]
    assert [file.read_bytes() for file in tmp_path.glob("releases/damaged-*")] == [damaged]


def test_a_lost_warehouse_does_not_bring_back_a_release_that_was_rolled_back(tmp_path):
    write_folder(tmp_path, [FIRST, SECOND], [FIRST])
    assert sepsimart("rollback", "--out", tmp_path).status == 0
    (tmp_path / "warehouse.duckdb").unlink()
    assert "`sepsimart rollback` puts its kept copy back" in sepsimart("sql", "from scores", "--out", tmp_path).err
    assert sepsimart("rollback", "--out", tmp_path).status == 0
    assert (history(tmp_path), kept(tmp_path)) == ([FIRST], [FIRST, SECOND])


def test_a_database_that_is_not_ours_is_never_replaced(quick_study, tmp_path):
    duckdb.connect(tmp_path / "warehouse.duckdb").execute("create table mine as select 1").close()
    refused = sepsimart("run", quick_study(), "--out", tmp_path)
    assert (refused.status, "no sepsimart warehouse" in refused.err) == (2, True)


def drop_scores(file):
    duckdb.connect(file).execute("drop table scores").close()


@pytest.mark.parametrize("fault", [damage_scores, drop_scores, lambda file: flip(file, 9), lambda file: file.unlink()])
def test_a_run_does_not_take_a_damaged_or_lost_warehouse_as_unchanged(published, fault):
    (study, out), warnings = published, []
    [first] = history(out)
    fault(out / "warehouse.duckdb")
    with open_refresh(study, out, warn=warnings.append) as opened:
        assert (opened.reason_to_skip, opened.previous.release_id) == (None, first)
    assert f"goes on from the kept release {first}" in warnings[0]


@pytest.mark.slow
def test_a_run_rebuilds_with_the_whole_history_and_keeps_a_rollback(published, quick_study):
    study, out = published
    [first], warehouse = history(out), out / "warehouse.duckdb"
    damage_scores(warehouse)
    assert "was damaged" in sepsimart("run", study, "--out", out).err
    assert len(read_release(warehouse).history) == 2

    warehouse.unlink()
    assert sepsimart("run", quick_study(50), "--out", out).status == 3, "the gate still knows the last cohort"
    assert sepsimart("run", quick_study(90), "--out", out).status == 0
    changes = Warehouse(out).sql("select release_id, n_added from release_history order by 1")
    assert (changes["release_id"][0], changes["n_added"].tolist()[1:]) == (first, [0, 10])

    assert sepsimart("rollback", "--out", out).status == 0
    damage_scores(warehouse)
    assert "is restored" in sepsimart("run", study, "--out", out).out
    assert read_release(warehouse).n_stays == 80


def test_an_id_follows_the_clock_but_never_goes_back(tmp_path):
    write_folder(tmp_path, [FIRST], [FIRST, FUTURE])
    now, published = datetime(2025, 1, 2, 2, 30), read_release(tmp_path / "warehouse.duckdb")
    assert next_release_id(tmp_path, published, now) == "20990101-023000-001"
    shutil.rmtree(tmp_path / "releases")
    assert next_release_id(tmp_path, published, now) == SECOND
    assert next_release_id(tmp_path, published, datetime(1970, 1, 1)) == "20250101-023000-001"


def test_an_old_release_from_a_clock_that_was_ahead_takes_its_place_in_the_history(tmp_path):
    order = [FUTURE, FIRST, SECOND]
    write_folder(tmp_path, order, order[:1], order[:2])
    listed = sepsimart("releases", "--out", tmp_path).out.splitlines()[2:]
    assert [line.split()[0] for line in listed] == order[::-1]
    assert next_release_id(tmp_path, read_release(tmp_path / "warehouse.duckdb"), datetime(2025, 1, 3, 2, 30)) == THIRD
    prune(tmp_path, SECOND, 2, order)
    assert kept(tmp_path) == [FIRST]


@pytest.mark.slow
def test_a_release_from_a_clock_that_was_ahead_is_pruned_in_its_turn(published, quick_study, monkeypatch):
    class Ahead(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2099, 1, 1, tzinfo=tz)

    _, out = published
    with monkeypatch.context() as clock:
        clock.setattr(draft, "datetime", Ahead)
        assert sepsimart("run", quick_study(81), "--out", out).status == 0
    for n_stays in (82, 83):
        assert sepsimart("run", quick_study(n_stays, releases={"keep": 2}), "--out", out).status == 0
    assert [read_release(out / "releases" / f"{name}.duckdb").n_stays for name in kept(out)] == [82, 83]
    assert Warehouse(out).sql("from release_history order by release_id")["n_stays"].tolist() == [80, 81, 82, 83]
