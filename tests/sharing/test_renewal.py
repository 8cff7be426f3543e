"""When a study's shared form is renewed, and the record of the earlier ones."""

import errno
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from sepsimart.orchestration.exporting import disclosures
from tests.sharing.cohorts import described_release, patients, publish, shared
from tests.support.commands import sepsimart

FIRST = patients(120)


def more(n, stays=FIRST, **columns):
    return pd.concat([stays, patients(n, seed=n, first=len(stays)).assign(**columns)], ignore_index=True)


def changed(n, column, stays=FIRST):
    stays = stays.copy()
    stays.loc[: n - 1, column] = 1 - stays.loc[: n - 1, column]
    return stays


def renamed(stays):
    return stays.assign(stay_id="x" + stays["stay_id"], patient_id="x" + stays["patient_id"])


@pytest.fixture(scope="module")
def first_out(tmp_path_factory):
    out = publish(tmp_path_factory.mktemp("first"), FIRST)
    assert described_release(out) == "r1"
    return out


@pytest.fixture
def out(first_out, tmp_path):
    return shutil.copytree(first_out, tmp_path / "out")


@pytest.mark.parametrize(
    ("stays", "is_renewed"),
    [
        pytest.param(more(9), False, id="9 added"),
        pytest.param(more(10), True, id="10 added"),
        pytest.param(FIRST[9:], False, id="9 removed"),
        pytest.param(more(5)[5:], True, id="5 added and 5 removed"),
        pytest.param(changed(9, "outcome"), False, id="9 outcomes"),
        pytest.param(changed(10, "outcome"), True, id="10 outcomes"),
        pytest.param(changed(9, "lactate"), False, id="9 values"),
        pytest.param(changed(10, "lactate"), True, id="10 values"),
        pytest.param(more(30, patient_id=["a", "b"] * 15), False, id="30 stays of 2 patients"),
        pytest.param(
            more(1, FIRST.assign(follow_up_days=FIRST["follow_up_days"] + 1 - FIRST["outcome"], weight=1.1)),
            False,
            id="a day passed",
        ),
        pytest.param(more(20, changed(1, "outcome"), outcome=np.nan), False, id="1 outcome among 20 admissions"),
        pytest.param(more(1, changed(120, "lactate")), False, id="1 added, and every value read another way"),
        pytest.param(renamed(more(1)), False, id="1 added, and new pseudonyms"),
        pytest.param(patients(120, seed=5, first=500), True, id="as many other patients"),
    ],
)
def test_ten_patients_must_differ(out, stays, is_renewed):
    assert described_release(publish(out, stays, "r2", history=["r1"])) == ("r2" if is_renewed else "r1")


def test_without_stay_ids_the_order_of_the_rows_changes_nobody(tmp_path):
    def described(stays, release_id, **settings):
        return described_release(publish(tmp_path, stays, release_id, has_ids=False, settings=settings))

    assert described(FIRST, "r1") == "r1"
    assert described(changed(5, "lactate", more(1))[::-1], "r2") == "r1"
    assert described(changed(121, "lactate", more(1))[::-1], "r3", markers={"lactate": "first"}) == "r1"
    assert described(more(10)[::-1], "r4") == "r4"


def test_a_form_is_held_against_every_earlier_one_though_their_releases_are_gone(out):
    assert described_release(publish(out, more(20), "r2", history=["r1"])) == "r2"
    assert described_release(publish(out, more(1), "r3", history=["r1", "r2"])) == "r2"


def test_after_a_rollback_the_withdrawn_form_is_not_given_again(out):
    first = shared(out, "outcome_by_tier")["outcome_by_tier"]
    assert described_release(publish(out, more(20), "r2", history=["r1"])) == "r2"
    assert shared(publish(out, FIRST), "outcome_by_tier")["outcome_by_tier"].equals(first)
    assert described_release(publish(out, more(1), "r3", history=["r1"])) == "r1"
    assert described_release(publish(out, more(1, more(20)), "r4", history=["r1", "r3"])) == "r1"


def test_the_history_has_only_releases_that_were_shared(out):
    history = shared(publish(out, more(12), "r3", history=["r1", "r2"]), "release_history")["release_history"]
    assert history[["release_id", "n_stays"]].to_numpy().tolist() == [["r1", 120], ["r3", 130]]


def test_a_report_and_an_export_share_one_record(demo_out, tmp_path, monkeypatch):
    from sepsimart.dashboard.report import writing
    from tests.dashboard.releases import altered

    monkeypatch.setattr(writing, "report_html", lambda tables: tables["release"]["release_id"][0])
    out = altered(demo_out, tmp_path / "out", "update release set release_id = 'r1'")
    assert sepsimart("export", tmp_path / "public", "--shareable", "--out", out).status == 0
    altered(
        demo_out,
        out,
        "update release set release_id = 'r2'",
        "delete from stays where stay_id = (select min(stay_id) from stays)",
    )
    for command in (["report", tmp_path / "r.html"], ["export", tmp_path / "other", "--shareable"]):
        assert "It describes release r1, as shared before. Release r2 differs" in sepsimart(*command, "--out", out).out
    assert (tmp_path / "r.html").read_text() == "r1"


def test_the_record_is_closed_to_others(out):
    made = [out / "disclosures", *(out / "disclosures").iterdir()]
    assert len(made) > 1
    assert not [path for path in made if path.stat().st_mode & stat.S_IRWXO]


def test_a_form_that_could_not_be_recorded_is_not_given_out(out, tmp_path, monkeypatch):
    def fill_up(*arguments):
        raise OSError(errno.ENOSPC, "No space left")

    publish(out, more(10), "r2", history=["r1"])
    with monkeypatch.context() as patch:
        patch.setattr(disclosures, "move_in", fill_up)
        finished = sepsimart("export", tmp_path / "public", "--shareable", "--out", out)
    assert (finished.status, "cannot record" in finished.err, list((tmp_path / "public").iterdir())) == (2, True, [])
    # The draft is still there, as after a kill.
    assert described_release(publish(out, more(11), "r3", history=["r1", "r2"])) == "r3"


@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(file.read_bytes()[:500]), lambda file: file.unlink()])
def test_nothing_is_shared_with_a_damaged_record(out, tmp_path, damage):
    shutil.copy(out / "disclosures" / "000001.zip", out / "disclosures" / "000002.zip")
    damage(out / "disclosures" / "000001.zip")
    finished = sepsimart("export", tmp_path / "public", "--shareable", "--out", out)
    assert (finished.status, "000001.zip" in finished.err, "backup" in finished.err) == (2, True, True)


def test_two_commands_at_once_record_one_form(out):
    publish(out, more(10), "r2", history=["r1"])
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(described_release, [out, out])) == ["r2", "r2"]
    assert len(list((out / "disclosures").glob("*.zip"))) == 2
