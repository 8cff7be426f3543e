"""What an early end of follow-up means, and who is still at risk when the window ends."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.python_assets.analyses.survival.curves import aalen_johansen
from sepsimart.python_assets.analyses.survival.follow_up import followed
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study_file import load_study
from tests.support.gates import run_check
from tests.support.studies import OUTCOME, staged, write_study

GCS = {"gcs": {"column": "gcs"}}
IN_HOSPITAL = pd.DataFrame(
    {"id": list("abcdefghij"), "died": [1, 1, 1, 1, 0, 0, 0, 0, 0, 0], "days": [1, 5, 9, 20, 2, 3, 4, 6, 8, 40]}
).assign(gcs=15)


def in_hospital(folder, **outcome):
    return staged(write_study(folder, IN_HOSPITAL, markers=GCS, outcome=OUTCOME | {"days": "days"} | outcome))


@pytest.mark.parametrize(("keys", "end"), [({}, "the last event"), ({"horizon_days": 28}, "day 28")])
def test_the_run_asks_what_many_early_ends_mean(tmp_path, keys, end):
    with in_hospital(tmp_path, **keys) as build:
        error = run_check(INPUT_GATE, "early_ends_are_explained", build).error
    assert isinstance(error, InputError)
    assert f"83% of the stays without an event end before {end}" in str(error)
    assert "outcome.without_event" in str(error)


@pytest.mark.parametrize("horizon", [None, 28])
def test_a_discharge_is_no_loss_to_follow_up(tmp_path, horizon):
    with in_hospital(tmp_path, without_event="competing", horizon_days=horizon) as build:
        cohort = build.cohort
    assert list(cohort.outcome) == list(IN_HOSPITAL["died"])
    assert set(cohort.weights) == {1}
    assert list(cohort.stays["outcome_status"][4:9]) == ["competing"] * 5
    # Kaplan-Meier, with discharges as censored, gives 0.25.
    assert aalen_johansen(followed(cohort, horizon)[1], np.array([28.0]))["survival"][0] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("keys", "blank_share_of_deaths", "blocks"),
    [({"horizon_days": 28}, 0, True), ({"horizon_days": 28}, 0.4, False), ({"without_event": "censored"}, 0, True)],
)
def test_days_that_are_blank_for_one_outcome_are_asked_for(tmp_path, keys, blank_share_of_deaths, blocks):
    row = np.arange(200)
    died, is_blank = row < 50, row % 10 < np.where(row < 50, 10 * blank_share_of_deaths, 4)
    days = pd.Series(np.where(died, 5, 28)).mask(is_blank)
    stays = pd.DataFrame({"id": row, "died": died.astype(int), "days": days, "gcs": 15})
    with staged(write_study(tmp_path, stays, markers=GCS, outcome=OUTCOME | {"days": "days"} | keys)) as build:
        error = run_check(INPUT_GATE, "follow_up_is_given_for_both_outcomes", build).error
    assert ("by 40 points" in str(error)) if blocks else error is None


def test_a_holdout_site_has_weights_of_its_own(tmp_path):
    stays = IN_HOSPITAL.assign(site=list("AABBAAAAAB"), days=[1, 5, 9, 20, 2, 28, 28, 28, 28, 40])
    keys = {"analyses": ["models"], "validation": {"holdout": {"column": "site", "values": ["B"]}}}
    outcome = OUTCOME | {"days": "days", "horizon_days": 28}
    with staged(write_study(tmp_path, stays, markers=GCS, outcome=outcome, **keys)) as build:
        np.testing.assert_allclose(build.cohort.weights, [1, 1.2, 1, 1, np.nan, 1.2, 1.2, 1.2, 1.2, 1])
        assert run_check(INPUT_GATE, "early_ends_are_explained", build).error is None


@pytest.mark.parametrize(("export_day", "n_pending"), [(99, 28), (200, 0)])
def test_patients_who_are_still_in_hospital_are_not_taken_for_discharged(tmp_path, export_day, n_pending):
    start = np.arange(100)
    days = np.minimum(10, export_day - start)
    stays = pd.DataFrame({"id": start, "days": days, "died": ((start % 4 == 0) & (days == 10)).astype(int), "gcs": 15})
    stays["start"] = [date(2025, 1, 1) + timedelta(int(day)) for day in start]
    outcome = OUTCOME | {"days": "days", "horizon_days": 28, "without_event": "competing"}
    with staged(write_study(tmp_path, stays, markers=GCS, outcome=outcome, stays={"time_zero": "start"})) as build:
        assert (build.read("stays")["outcome_status"] == "pending").sum() == n_pending


@pytest.mark.parametrize(("export_day", "n_pending"), [(99, 28), (200, 0)])
def test_transfers_and_a_missing_code_do_not_reopen_a_cohort_of_discharges(tmp_path, export_day, n_pending):
    start = np.arange(100)
    days = np.minimum(10, export_day - start)
    died = np.select([days < 10, start == 85, start % 4 == 0, start % 4 == 1], ["0", "", "1", "0"], "home")
    stays = pd.DataFrame({"id": start, "days": days, "died": died, "gcs": 15})
    stays["start"] = [date(2025, 1, 1) + timedelta(int(day)) for day in start]
    outcome = OUTCOME | {"days": "days", "horizon_days": 28, "competing": ["home"]}
    with staged(write_study(tmp_path, stays, markers=GCS, outcome=outcome, stays={"time_zero": "start"})) as build:
        assert (build.read("stays")["outcome_status"] == "pending").sum() == n_pending


def test_a_stay_that_ends_inside_the_window_is_scored_but_not_judged(tmp_path):
    cases = {
        "died the next morning": ("2025-01-02 13:59", "", "ended_in_window"),
        "died as the window closed": ("2025-01-02 14:00", "", "event"),
        "died in another time zone": ("2025-01-02 14:30+01:00", "", "ended_in_window"),
        "died on a day of unknown hour": ("2025-01-02", "", "event"),
        "died on the day of admission": ("2025-01-01", "", "ended_in_window"),
        "left in the night": ("", "2025-01-02 03:00", "ended_in_window"),
        "survived": ("", "2025-03-01 03:00", "no_event"),
    }
    stays = pd.DataFrame([(name, *case[:2]) for name, case in cases.items()], columns=["id", "death", "seen"])
    study = write_study(
        tmp_path,
        stays.assign(start="2025-01-01 14:00Z"),
        stays[["id"]].assign(hours=1, gcs=15),
        stays={"time_zero": "start"},
        measurements={"hours": "hours"},
        markers={"gcs": {"codes": ["gcs"]}},
        outcome={"event_date": "death", "last_contact": "seen", "horizon_days": 28},
    )
    with staged(study) as build:
        found, cohort = build.read("stays").set_index("stay_id"), build.cohort
    assert found["outcome_status"].to_dict() == {name: case[2] for name, case in cases.items()}
    sizes = cohort.sets.sum()
    assert sizes[["scored", "index", "event_in_window"]].tolist() == [7, 3, 3]
    assert len(followed(cohort, 28)[1]) == 3


def test_a_horizon_inside_the_window_is_refused(tmp_path):
    keys = {"measurements": {"hours": "hours", "window_hours": [0, 72]}, "markers": {"gcs": {"codes": ["gcs"]}}}
    study = write_study(tmp_path, "id", "id", outcome=OUTCOME | {"days": "days", "horizon_days": 2}, **keys)
    with pytest.raises(InputError, match="predictions are made when"):
        load_study(study)


def test_follow_up_that_stops_short_of_the_horizon_blocks(tmp_path):
    """Site B's open stays would all count as its one late death, and its event rate be 75% where site A's is 25%."""
    stays = pd.DataFrame({"id": range(80), "died": ["1", "home", "0", "0"] * 20, "site": ["A"] * 40 + ["B"] * 40})
    stays = stays.assign(gcs=15, days=np.where(stays["died"] != "0", 5, np.where(stays["site"] == "A", 28, 14)))
    stays.loc[40, "days"] = 20
    keys = {"analyses": ["models"], "validation": {"holdout": {"column": "site", "values": ["B"]}}}
    outcome = OUTCOME | {"days": "days", "horizon_days": 28, "competing": ["home"]}
    with staged(write_study(tmp_path, stays, markers=GCS, outcome=outcome, **keys)) as build:
        verdict = run_check(INPUT_GATE, "follow_up_is_long_enough", build)
    assert verdict.rows.set_index("subject")["observed"].to_dict() == {"holdout stays": 0.5, "stays": 0}
    assert "50% of the holdout stays are censored" in str(verdict.error)
