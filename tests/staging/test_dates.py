"""What a date or a time becomes. Each column of one staged study holds one family of spellings."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from babel.dates import format_date

from tests.support.studies import staged, write_study

LANGUAGES = ["en_GB", "en_US", "de", "de_AT", "fr", "es", "it", "pt", "nl", "ca", "da", "sv", "no", "fi", "is"]
IN_WORDS = {
    format_date(day, pattern, language): f"{day}"
    for day in (date(2021, month, month + 12) for month in range(1, 13))
    for language in LANGUAGES
    for pattern in ("long", "d MMM y", "dd-LLL-yy", "EEEE, d MMMM y")
}
SPELLINGS = {
    "27 Mär 2021": "2021-03-27",
    "1. Dez 2021": "2021-12-01",
    "27. Mrz. 21": "2021-03-27",
    "1er août 2021": "2021-08-01",
    "3 FEVR. 2021": "2021-02-03",
    "mar 3 2021": "2021-03-03",
    "mar. 2 mar. 2021": "2021-03-02",
    "Wed Mar 3 2021": "2021-03-03",
    "2021-Mar-03": "2021-03-03",
    "２０２１年３月４日": "2021-03-04",
    "03-MAR-21 10.25.00.000000 PM": "2021-03-03 22:25",
    "03-OKT-21 12.05.30,000000000 AM +01:00": "2021-10-03 00:05:30",
    "3. März 2021 um 10:25 Uhr": "2021-03-03 10:25",
    "March 3, 2021 at 1:05 p.m.": "2021-03-03 13:05",
    "3 mars 2021 à 10h25": "2021-03-03 10:25",
    "2021-03-03-22.25.01.000000": "2021-03-03 22:25:01",
    "Mar  3 2021 10:25:02:000PM": "2021-03-03 22:25:02",
    "2021-03-03-05:00": "unreadable",
    "20210303222500": "2021-03-03 22:25",
    "20210303T222501Z": "2021-03-03 22:25:01",
    "3 jui 2021": "unreadable",
    "3 Marsch 2021": "unreadable",
    "before 3 March 2021": "unreadable",
    "März 2021": "unreadable",
    "2021-03-03 10:61": "unreadable",
    "2021-03-03 13:00 AM": "unreadable",
    "2021-03-03 or so": "unreadable",
}
# the date's cell, the time's cell, and the result
PAIRS = [
    ("2021-10-04", "02:05", "2021-10-04 02:05"),
    ("2021-10-04 00:00:00", "2:05:00 PM", "2021-10-04 14:05"),
    ("4 Oct 2021", "1899-12-30 02:05:00", "2021-10-04 02:05"),
    ("44473", "1405", "2021-10-04 14:05"),
    ("2021-10-04", "5", "2021-10-04 00:05"),
    ("2021-10-04", "NA", "2021-10-04"),
    ("2021-10-05", "", "2021-10-05"),
    ("2021-10-04", "evening", "unreadable"),
    ("1900-01-01", "00:00", "missing"),
    ("NA", "00:00", "missing"),
]
SHARES_OF_A_DAY = [("2021-10-04", "0.25", "2021-10-04 06:00"), ("2021-10-04", "0.5868055556", "2021-10-04 14:05")]
CUT_TO_THE_MONTH = [f"{year:02}/{year % 12 + 1:02}/01" for year in range(4, 30)]
MID_MONTH = [f"{year:02}/{year % 12 + 1:02}/15" for year in range(4, 22)]


def read_dates(folder, table, **keys):
    """By field and cell: the time, or why there is none."""
    keys = {"markers": {"gcs": {"column": "gcs"}}} | keys
    with staged(write_study(folder, table.assign(id=range(len(table)), gcs=15, died=0), **keys)) as build:
        rows = build.query("from stg_timestamps join study_fields using (field_id)")
    # No NaN, for which pandas rounds uninitialised memory and now and then overflows.
    times = pd.to_datetime(rows["day_number"].fillna(0) * 86400 + rows["clock_seconds"].fillna(0), unit="s")
    return {
        (name, text): time if status == "used" else status
        for name, text, status, time in zip(rows["name"], rows["raw_value"], rows["status"], times, strict=True)
    }


def expected(result):
    return pd.Timestamp(result) if result[0].isdigit() else result


@pytest.fixture(scope="module")
def dates(tmp_path_factory):
    columns = [
        pd.DataFrame({"start": [*SPELLINGS, *IN_WORDS]}),
        pd.DataFrame(PAIRS, columns=["death", "death_time", "_"]),
        pd.DataFrame(SHARES_OF_A_DAY, columns=["seen", "seen_time", "__"]),
    ]
    return read_dates(
        tmp_path_factory.mktemp("dates"),
        pd.concat(columns, axis=1),
        stays={"time_zero": "start", "missing": ["1900-01-01"]},
        outcome={"event_date": ["death", "death_time"], "last_contact": ["seen", "seen_time"]},
    )


@pytest.mark.parametrize(("text", "result"), SPELLINGS.items())
def test_a_date_as_programs_and_people_write_it(dates, text, result):
    assert dates["stays.time_zero", text] == expected(result)


def test_every_month_in_the_languages_of_western_europe(dates):
    assert {text: dates["stays.time_zero", text] for text in IN_WORDS} == {
        text: expected(day) for text, day in IN_WORDS.items()
    }


@pytest.mark.parametrize(
    ("field", "day", "time", "result"),
    [("event_date", *pair) for pair in PAIRS] + [("last_contact", *pair) for pair in SHARES_OF_A_DAY],
)
def test_a_date_and_a_time_in_two_columns(dates, field, day, time, result):
    assert dates[f"outcome.{field}", f"{day} @ {time}" if time else day] == expected(result)


def test_dates_cut_to_the_month_need_their_order(tmp_path):
    stays = pd.concat([pd.Series(CUT_TO_THE_MONTH, name="start"), pd.Series(MID_MONTH, name="seen")], axis=1)
    found = read_dates(
        tmp_path,
        stays,
        measurements_table=pd.DataFrame({"id": 0, "taken": CUT_TO_THE_MONTH, "gcs": 15}),
        stays={"time_zero": "start"},
        measurements={"time": "taken", "date_format": "year_first"},
        outcome={"column": "died", "positive": [1], "negative": [0], "last_contact": "seen"},
        markers={"gcs": {"codes": ["gcs"]}},
    )
    assert {found["stays.time_zero", text] for text in CUT_TO_THE_MONTH} == {"ambiguous_date"}
    assert {found["outcome.last_contact", text] for text in MID_MONTH} == {"ambiguous_date"}
    assert found["measurements.time", "04/05/01"] == pd.Timestamp("2004-05-01")


def hours_of_readings(build):
    return build.query("select hours from stg_files__readings where source = 'measurements' order by row_number")[
        "hours"
    ].tolist()


def test_hours_are_those_that_elapsed_across_a_change_of_the_clocks(tmp_path):
    berlin, utc = ZoneInfo("Europe/Berlin"), ZoneInfo("UTC")
    starts = [datetime(2021, 3, 27, 15, tzinfo=utc), datetime(2021, 10, 30, 15, tzinfo=utc)]
    starts += [datetime(2150, 3, 28, 15, tzinfo=utc), datetime(2021, 7, 1, 15, tzinfo=utc)]
    stays = [(i, 0, *f"{start.astimezone(berlin):%F %R}".split()) for i, start in enumerate(starts)]
    elapsed = [-1, 8.75, 9.75, 11, 23.5, 24.5]
    readings = [
        (i, *f"{(start + timedelta(hours=hours)).astimezone(berlin):%F %R}".split(), 15)
        for i, start in enumerate(starts)
        for hours in elapsed
    ]
    stays.append((4, 0, "2021-03-28", ""))
    readings += [(0, "2021-03-28", "", 15), (0, "2021-03-28", "15:00Z", 15), (4, "2021-03-28", "12:00", 15)]
    study = write_study(
        tmp_path,
        pd.DataFrame(stays, columns=["id", "died", "day", "time"]),
        pd.DataFrame(readings, columns=["id", "day", "time", "gcs"]),
        stays={"time_zero": ["day", "time"], "timezone": "Europe/Berlin"},
        measurements={"time": ["day", "time"]},
        markers={"gcs": {"codes": ["gcs"]}},
    )
    with staged(study) as build:
        # A bare date counts in whole days, a stated zone stands, and a bare time zero is local midnight.
        assert hours_of_readings(build) == [*elapsed * 4, 24, 24, 11]
        assert build.query("select time_zero from stays where stay_id = '0'").iloc[0, 0] == datetime(2021, 3, 27, 16)


def test_minutes_since_time_zero(tmp_path):
    study = write_study(
        tmp_path,
        "id,died\na,0\n",
        "id,offset,gcs\na,-30,15\na,90 min,15\na,1440,15\na,2:30:00,15\na,31:20,15\n",
        measurements={"minutes": "offset"},
        markers={"gcs": {"codes": ["gcs"]}},
    )
    with staged(study) as build:
        assert hours_of_readings(build) == pytest.approx([-0.5, 1.5, 24, 2.5, float("nan")], nan_ok=True)


@pytest.mark.parametrize(("unit", "offsets"), [("seconds", ["-1800", "5400 s"]), ("days", ["-0.0208333333", "0.0625"])])
def test_seconds_and_days_since_time_zero(tmp_path, unit, offsets):
    readings = pd.DataFrame({"id": "a", "offset": offsets, "gcs": 15})
    keys = {"measurements": {unit: "offset"}, "markers": {"gcs": {"codes": ["gcs"]}}}
    with staged(write_study(tmp_path, "id,died\na,0\n", readings, **keys)) as build:
        assert hours_of_readings(build) == pytest.approx([-0.5, 1.5])
