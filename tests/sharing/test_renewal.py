"""When a study's shared form is renewed, and the record of the earlier ones."""

import errno
import shutil
import stat

import numpy as np
import pandas as pd
import pytest

from sepsimart.dashboard.report import writing
from sepsimart.dashboard.report.contents import Report
from sepsimart.python_assets.sharing import disclosures
from tests.sharing.cohorts import described, patients, publish, share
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
    out = tmp_path_factory.mktemp("first")
    assert described(out, FIRST) == "r1"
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
    assert described(out, stays, "r2", history=["r1"]) == ("r2" if is_renewed else "r1")


def test_without_stay_ids_the_order_of_the_rows_changes_nobody(tmp_path):
    def unnamed(stays, release_id, **settings):
        return described(tmp_path, stays, release_id, has_ids=False, settings=settings)

    assert unnamed(FIRST, "r1") == "r1"
    assert unnamed(changed(5, "lactate", more(1))[::-1], "r2") == "r1"
    assert unnamed(changed(121, "lactate", more(1))[::-1], "r3", markers={"lactate": "first"}) == "r1"
    assert unnamed(more(10)[::-1], "r4") == "r4"


def test_a_form_is_held_against_every_earlier_one_though_their_releases_are_gone(out):
    assert described(out, more(20), "r2", history=["r1"]) == "r2"
    assert described(out, more(1), "r3", history=["r1", "r2"]) == "r2"


def test_after_a_rollback_the_withdrawn_form_is_not_given_again(out):
    first = share(out, FIRST)["outcome_by_tier"]
    assert described(out, more(20), "r2", history=["r1"]) == "r2"
    assert share(out, FIRST)["outcome_by_tier"].equals(first)
    assert described(out, more(1), "r3", history=["r1"]) == "r1"
    assert described(out, more(1, more(20)), "r4", history=["r1", "r3"]) == "r1"


def test_the_history_has_only_releases_that_were_shared(out):
    history = share(out, more(12), "r3", history=["r1", "r2"])["release_history"]
    assert history[["release_id", "n_stays"]].to_numpy().tolist() == [["r1", 120], ["r3", 130]]


def test_a_report_and_an_export_share_one_record(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "whole_report", lambda release: Report(release.about, False, {}))
    out = publish(tmp_path / "out", FIRST)
    assert sepsimart("export", tmp_path / "public", "--shareable", "--out", out).status == 0
    publish(out, more(1), "r2", history=["r1"])
    said = sepsimart("report", tmp_path / "r.html", "--out", out).out
    assert "It describes release r1, as shared before. Release r2 is too close" in said
    assert f"--internal`. If nothing that this study shared has left your hands, delete {out}/disclosures" in said
    assert "Release r1," in (tmp_path / "r.html").read_text()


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
    assert described(out, more(11), "r3", history=["r1", "r2"]) == "r3"


@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(file.read_bytes()[:500]), lambda file: file.unlink()])
def test_nothing_is_shared_with_a_damaged_record(out, tmp_path, damage):
    shutil.copy(out / "disclosures" / "000001.zip", out / "disclosures" / "000002.zip")
    damage(publish(out, FIRST) / "disclosures" / "000001.zip")
    finished = sepsimart("export", tmp_path / "public", "--shareable", "--out", out)
    assert (finished.status, "000001.zip" in finished.err, "backup" in finished.err) == (2, True, True)


def test_a_command_that_another_overtakes_decides_again(out, monkeypatch):
    make = disclosures.shareable_tables

    def let_another_go_first(tables):
        monkeypatch.undo()
        assert described(out, more(11), "r2", history=["r1"]) == "r2"
        return make(tables)

    monkeypatch.setattr(disclosures, "shareable_tables", let_another_go_first)
    assert described(out, more(1, more(11)), "r3", history=["r1", "r2"]) == "r2"
