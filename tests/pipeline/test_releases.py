"""A study's folder over several nights. The runs happen once, in order, and the tests look at what each left."""

import shutil
import stat
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest

from sepsimart import Warehouse
from sepsimart.orchestration.releases.kept import prune
from sepsimart.python_assets.warehouse.workspace import hold_folder
from tests.support.commands import sepsimart
from tests.support.studies import plain_stays, write_study

pytestmark = pytest.mark.xdist_group("releases")
QUICK = {"validation": {"bootstrap": 20}}


def release_id(out):
    return Warehouse(out).sql("select release_id from release").iloc[0, 0]


@pytest.fixture(scope="module")
def nights(tmp_path_factory):
    folder, stays = tmp_path_factory.mktemp("nights"), plain_stays(100)
    out = folder / "out"
    out.mkdir(mode=0o777)
    study = write_study(folder, stays[:90], **QUICK)
    seen = SimpleNamespace(study=study, out=out, first=sepsimart("run", study, "--out", out), first_id=release_id(out))
    seen.repeat = sepsimart("run", study, "--out", out)

    write_study(folder, stays[:60], **QUICK)
    before = (out / "warehouse.duckdb").read_bytes()
    seen.shrunk = sepsimart("run", study, "--out", out)
    seen.untouched = (out / "warehouse.duckdb").read_bytes() == before

    write_study(folder, stays[35:], **QUICK)
    with duckdb.connect(out / "warehouse.duckdb", read_only=True) as reader:
        seen.second = sepsimart("run", study, "--out", out, "--allow-shrink")
        seen.stays_for_old_reader = reader.sql("select count(*) from stays").fetchall()[0][0]
    seen.second_id = release_id(out)
    return seen


@pytest.fixture
def out(nights, tmp_path):
    return shutil.copytree(nights.out, tmp_path / "out")


def test_a_run_shows_progress_and_a_summary(nights):
    assert nights.first.status == 0
    assert "Fitting the scorers" in nights.first.err
    for part in ("90 stays", "30 of them events", "bei_equal", "95% CI", "Top weights", "sepsimart sql"):
        assert part in nights.first.out
    assert "stay000" not in nights.first.out + nights.first.err


def test_an_unchanged_study_does_nothing(nights):
    assert nights.repeat.status == 0
    assert f"Nothing has changed since release {nights.first_id}" in nights.repeat.out


def test_a_shrunken_cohort_is_blocked_until_allowed(nights):
    assert (nights.shrunk.status, nights.untouched) == (3, True)
    assert "33% smaller" in nights.shrunk.err
    assert "Traceback" not in nights.shrunk.err
    assert nights.second.status == 0
    check = Warehouse(nights.out).sql("from quality_checks where name = 'cohort_has_not_shrunk'")
    assert check[["passed", "limit_changed"]].to_numpy().tolist() == [[True, True]]


def test_an_open_reader_keeps_its_release_and_a_new_one_gets_the_next(nights):
    assert nights.stays_for_old_reader == 90
    assert len(Warehouse(nights.out).sql("from stays")) == 65


def test_history(nights):
    warehouse = Warehouse(nights.out)
    history = warehouse.sql("from release_history order by release_id")
    assert history["release_id"].tolist() == [nights.first_id, nights.second_id]
    assert history.loc[1, ["n_stays", "n_added", "n_removed", "n_rescored"]].tolist() == [65, 10, 35, 55]
    assert pd.isna(history.loc[0, "n_added"])
    added = warehouse.sql("select stay_id from stay_changes where change = 'added' order by 1")["stay_id"]
    assert added.tolist() == [f"stay{number:05d}" for number in range(90, 100)]
    assert len(warehouse.sql("from metric_history where scorer = 'bei' and metric = 'auroc'")) == 2


def test_nothing_is_readable_by_others_and_nothing_is_left_over(nights):
    assert [path for path in (nights.out, *nights.out.rglob("*")) if path.stat().st_mode & stat.S_IRWXO] == []
    assert {path.name for path in nights.out.iterdir()} <= {
        "warehouse.duckdb",
        "releases",
        ".lock",
        ".sepsimart-cache",
        "refresh_attempts.jsonl",
        "last_attempt",
    }


def test_rollback_is_not_undone_by_the_next_night(nights, out):
    assert sepsimart("rollback", "--out", out).status == 0
    assert release_id(out) == nights.first_id
    listed = sepsimart("releases", "--out", out).out.splitlines()[2:]
    assert [(line.split()[0], "published" in line) for line in listed] == [
        (nights.second_id, False),
        (nights.first_id, True),
    ]
    assert "which was rolled back" in sepsimart("run", nights.study, "--out", out).out
    assert sepsimart("rollback", "--out", out).status == 2
    assert sepsimart("rollback", "../warehouse", "--out", out).status == 2
    assert sepsimart("rollback", nights.second_id, "--out", out).status == 0
    assert release_id(out) == nights.second_id


def test_what_a_user_wrote_stays_with_its_release(nights, out):
    with duckdb.connect(out / "warehouse.duckdb") as writer:
        writer.execute("pragma disable_checkpoint_on_shutdown; create table mine as select 1 as x")
    assert (out / "warehouse.duckdb.wal").exists()
    assert sepsimart("rollback", "--out", out).status == 0
    assert "mine" not in sepsimart("sql", "show tables", "--out", out).out.split()
    with duckdb.connect(out / "releases" / f"{nights.second_id}.duckdb") as kept:
        assert kept.sql("from mine").fetchall() == [(1,)]


def test_only_the_newest_releases_are_kept_and_a_users_files_stay(tmp_path):
    ours, theirs = [f"202501{day}-023000-000" for day in range(10, 23)], ["2019", "20250101-023000-000 audit", "mine"]
    (tmp_path / "releases").mkdir()
    for name in ours + theirs:
        (tmp_path / "releases" / f"{name}.duckdb").touch()
    prune(tmp_path, "20250123-023000-000", keep=10)
    assert {file.stem for file in (tmp_path / "releases").iterdir()} == {*ours[4:], *theirs}


def test_rollback_passes_over_a_release_that_was_rolled_back(tmp_path):
    good, rejected, latest = (f"2025010{day}-023000-000" for day in (1, 2, 3))
    (tmp_path / "releases").mkdir()
    histories = {f"releases/{good}": [good], f"releases/{rejected}": [good, rejected], "warehouse": [good, latest]}
    for name, history in histories.items():
        with duckdb.connect(tmp_path / f"{name}.duckdb") as warehouse:
            warehouse.execute("create table release_history as select unnest(?) as release_id", [history])
            warehouse.execute(
                """
                create table release as select max(release_id) as release_id, 1 as format_version, '' as study,
                    null as published_at, '' as model_id, '' as input_digest, '' as study_digest, '' as code_digest,
                    true as has_stay_ids
                from release_history;
                create table sample_accounting as select 'all' as analysis_set, 1 as n_stays, 0 as n_events
                """
            )
    assert sepsimart("rollback", "--out", tmp_path).status == 0
    assert release_id(tmp_path) == good


def test_another_studys_warehouse_is_not_replaced(nights, out, tmp_path):
    other = write_study(tmp_path / "other", plain_stays(), name="ward two")
    for finished in (sepsimart("run", other, "--out", out), sepsimart("demo", "--out", out)):
        assert finished.status == 2
        assert f"--out {out}-" in finished.err
    assert release_id(out) == nights.second_id


def test_a_held_folder_refuses_a_second_run(nights, out):
    with hold_folder(out):
        finished = sepsimart("run", nights.study, "--out", out, "--force")
    assert finished.status == 4
    assert "another run holds this folder" in finished.err


def test_an_input_that_changes_while_it_is_read(nights, out, tmp_path, monkeypatch):
    from sepsimart.orchestration.definitions import landing

    study, land_files = write_study(tmp_path, plain_stays()), landing.land_files

    def land_while_exporting(*arguments):
        landed = land_files(*arguments)
        write_study(tmp_path, plain_stays(81))
        return landed

    monkeypatch.setattr(landing, "land_files", land_while_exporting)
    finished = sepsimart("run", study, "--out", out)
    assert (finished.status, release_id(out)) == (2, nights.second_id)
    assert "changed while it was read" in finished.err


def test_our_own_fault_does_not_quote_the_data(nights, out, tmp_path, monkeypatch):
    from sepsimart.orchestration.definitions import landing
    from sepsimart.orchestration.definitions.job import execute
    from sepsimart.orchestration.releases.draft import open_draft
    from sepsimart.python_assets.study_file import load_study

    monkeypatch.delenv("SEPSIMART_DEBUG", raising=False)
    monkeypatch.setattr(landing, "land_files", lambda *arguments: float(plain_stays()["id"][42]))
    with open_draft(load_study(nights.study), out) as build:
        result = execute(build)
    assert build.failure.exit_status == 1
    assert "ValueError" in str(build.failure)
    assert "stay00042" not in str(build.failure) + repr(result.all_events)
    assert release_id(out) == nights.second_id
