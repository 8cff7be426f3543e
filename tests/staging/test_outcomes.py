"""The outcome at the horizon, from days and from dates."""

from datetime import date, timedelta

import pandas as pd
import pytest

from tests.support.studies import staged, write_study

GCS = {"gcs": {"column": "gcs"}}
CODES = {"column": "died", "positive": ["yes", "1"], "negative": ["no", "0"]}
DATED = {"event_date": "death", "last_contact": "seen", "horizon_days": 28}


def outcomes(folder, rows, **keys):
    with staged(write_study(folder, pd.DataFrame(rows).assign(gcs=15), markers=GCS, **keys)) as build:
        return build.read("stays").set_index("stay_id"), build.read("input_issues")


def test_days_against_the_horizon(tmp_path):
    cases = [
        ("Yes", "0", "event"),
        ("yes ", "90", "event"),
        ("YES", "91", "no_event"),
        ("1.0", "3 days", "event"),
        ("no", "90", "no_event"),
        ("0", "89.5", "censored"),
        ("yes", "-23", "invalid"),
        ("NA", "100", "unknown"),
        ("yes", "", "unknown"),
        ("yes", ">90", "no_event"),
    ]
    stays = [{"id": number, "died": died, "days": days} for number, (died, days, _) in enumerate(cases)]
    found, issues = outcomes(tmp_path, stays, outcome=CODES | {"days": "days", "horizon_days": 90})
    found = found.sort_index()
    assert found["outcome_status"].tolist() == [status for *_, status in cases]
    assert found["outcome"].fillna(-1).tolist() == [1, 1, 0, 1, 0, -1, -1, -1, -1, 0]
    assert found["survival_event"].fillna(-1).tolist() == [1, 1, 1, 1, 0, 0, -1, -1, -1, 0]
    assert issues[["stay_id", "reason"]].to_numpy().tolist() == [["6", "negative_follow_up"]]


def test_dates_in_every_spelling(tmp_path):
    spellings = [
        "2025-12-31",
        "2025/12/31",
        "31/12/2025",
        "31.12.2025",
        "31/12/25",
        "31-Dec-2025",
        "31DEC2025",
        "31DEC2025:09:00:00",
        "December 31, 2025",
        "Wed, 31 Dec 2025",
        "20251231",
        "46022",
        "46022.25",
        "2025-12-31T09:00:00+01:00",
        "31/12/2025 9:00 AM",
    ]
    stays = [{"id": text, "start": "2025-12-21 14:00", "death": text, "seen": ""} for text in spellings]
    stays += [
        {"id": "same day", "start": "2025-12-21 14:00", "death": "2025-12-21", "seen": ""},
        {"id": "day before", "start": "2025-12-21 14:00", "death": "2025-12-20", "seen": ""},
        {"id": "no such day", "start": "2025-12-21 14:00", "death": "30/02/2026", "seen": "2026-06-01"},
        {"id": "SAS's count", "start": "2025-12-21 14:00", "death": "24106", "seen": "2026-06-01"},
        {"id": "never", "start": "2025-12-21 14:00", "death": "9999-12-31", "seen": "2026-06-01"},
        {"id": "no start", "start": "1900-01-01", "death": "2025-12-22", "seen": ""},
        {"id": "alive", "start": "2025-12-21 14:00", "death": "", "seen": "06/13/2026"},
    ]
    found, issues = outcomes(tmp_path, stays, outcome=DATED, stays={"time_zero": "start"})
    assert found.loc[spellings, "follow_up_days"].to_dict() == dict.fromkeys(spellings, 10)
    assert found.loc["same day", ["outcome_status", "follow_up_days"]].tolist() == ["event", 0]
    assert found.loc[["day before", "no such day", "alive"], "outcome_status"].tolist() == [
        "invalid",
        "unknown",
        "no_event",
    ]
    assert found.loc["alive", "time_zero"] == pd.Timestamp("2025-12-21 14:00")
    assert sorted(issues["reason"]) == ["implausible", "implausible", "negative_follow_up", "unreadable", "unreadable"]
    assert found.loc[["never", "no start"], "outcome_status"].tolist() == ["unknown", "unknown"]


def test_a_two_digit_year_is_not_taken_for_a_day(tmp_path):
    stays = """
        id,start,death,seen
        a,25/12/31,31/12/25,12/31/25
        b,24/01/02,02/01/26,99/99/99
    """
    study = write_study(
        tmp_path,
        stays,
        "id,taken,gcs\na,25/12/31 10:00,15\n",
        stays={"time_zero": "start"},
        measurements={"time": "taken", "date_format": "year_first"},
        outcome=DATED,
        markers={"gcs": {"codes": ["gcs"]}},
    )
    with staged(study) as build:
        read = build.query(
            """
            select raw_value, coalesce((date '1970-01-01' + day_number::int)::varchar, status)
            from stg_timestamps
            """
        )
    assert dict(read.to_numpy()) == {
        "25/12/31": "ambiguous_date",
        "24/01/02": "ambiguous_date",
        "31/12/25": "2025-12-31",
        "02/01/26": "2026-01-02",
        "12/31/25": "2025-12-31",
        "99/99/99": "unreadable",
        "25/12/31 10:00": "2025-12-31",
    }


def admissions(export_day):
    """A stay a day for 100 days; every fourth dies on day 2, and nothing is known after the export."""
    first = date(2025, 1, 1)
    for day in range(100):
        dies = day % 4 == 0 and day + 2 <= export_day
        yield {
            "id": day,
            "start": first + timedelta(day),
            "death": first + timedelta(day + 2) if dies else "",
            "seen": first + timedelta(min(day + 28, export_day)),
        }


@pytest.mark.parametrize(
    ("export_day", "keys", "first_pending"),
    [
        pytest.param(100, {}, 72, id="open follow-up counts from the latest time zero"),
        pytest.param(100, {"as_of": "2025-03-02", "last_contact": None}, 33, id="as_of, also for stays after it"),
        pytest.param(200, {}, 100, id="a closed cohort loses nothing"),
    ],
)
def test_recent_stays_are_pending_whatever_happened(tmp_path, export_day, keys, first_pending):
    stays = list(admissions(export_day))
    stays[90]["seen"] = stays[90]["start"]
    found, _ = outcomes(tmp_path, stays, outcome=DATED | keys, stays={"time_zero": "start"})
    pending = found[found["outcome_status"] == "pending"]
    assert sorted(pending.index.astype(int)) == list(range(first_pending, 100))
    assert pending[["outcome", "survival_event"]].isna().all(axis=None)
