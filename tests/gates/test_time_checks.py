import pandas as pd
import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.orchestration.cli.terminal.input_report import warning_sentences
from sepsimart.python_assets.errors import GateError
from tests.support.gates import run_check
from tests.support.studies import plain_stays, staged, write_study


def dated_study(folder, deaths, offsets, **stays_keys):
    stays = plain_stays().assign(start="2021-03-01", seen="2021-06-01", death="")
    stays.loc[stays["died"] == 1, "death"] = "2021-03-09"
    stays.loc[list(deaths), "death"] = list(deaths.values())
    return write_study(
        folder,
        stays,
        pd.DataFrame([(stay, offset, 80) for stay in stays["id"] for offset in offsets], columns=["id", "t", "hr"]),
        stays={"time_zero": "start", **stays_keys},
        measurements={"hours": "t"},
        markers={"heart_rate": {"codes": ["hr"]}},
        outcome={"event_date": "death", "last_contact": "seen", "horizon_days": 28},
    )


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    deaths = {0: "9 Marsch 2021", 1: "9999-12-31"}
    with staged(dated_study(tmp_path_factory.mktemp("faulty"), deaths, [10, 600, 1300])) as database:
        yield database


def test_a_single_unreadable_date_of_death_blocks(faulty):
    error = run_check(INPUT_GATE, "follow_up_is_readable", faulty).error
    assert isinstance(error, GateError)
    assert "stays.csv, rows 2, 3: `outcome.event_date` cannot be read" in str(error)
    assert "Marsch" not in str(error)


def test_hours_that_look_like_minutes_are_pointed_out(faulty):
    verdict = run_check(INPUT_GATE, "hours_look_like_hours", faulty)
    faulty.connection.register("checks", verdict.rows)
    [sentence] = warning_sentences(faulty.connection, "checks")
    assert "`measurements.hours` looks like minutes" in sentence
    assert verdict.error is None


def test_the_advice_works(tmp_path):
    study = dated_study(tmp_path, {0: "9 März 2021", 1: "9999-12-31"}, [10, 30, 200], missing=["9999-12-31"])
    with staged(study) as database:
        for check in ("follow_up_is_readable", "hours_look_like_hours"):
            assert run_check(INPUT_GATE, check, database).rows["passed"].tolist() == [True]
        assert database.read("stays")["outcome"].sum() == plain_stays()["died"].sum()
