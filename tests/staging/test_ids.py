"""Ids as spreadsheets leave them. Most of this is settled while the files are landed, before dbt runs."""

import duckdb
import pandas as pd
import pytest

from sepsimart import InputError
from tests.support.studies import staged, write_study

WIDE = {"measurements": {"hours": "hours"}, "markers": {"gcs": {"codes": ["gcs"]}}}
ONE_SHEET = """
    id,died,ward,hours,gcs
    a,0,ICU,1,15
    ,,,2,9
    NA,NA,NA,3,NA
    b,,ICU,1,14
    ,1,,2,12
    c,0,Other,1,15
    ,,,2,3
    1e+05,0,ICU,1,13
"""


def refusal(study):
    with pytest.raises(InputError) as refused, staged(study):
        pass
    return str(refused.value)


@pytest.mark.parametrize(
    ("table", "column", "rounded"),
    [("stays", "id", "1.23457E+15"), ("stays", "person", "1,2E+11"), ("measurements", "id", "1.2345678E7")],
)
def test_ids_in_scientific_notation_are_refused(tmp_path, table, column, rounded):
    ids = ["12E345", "7", "8"]
    tables = {
        "stays": pd.DataFrame({"id": ids, "person": ids, "died": 0}),
        "measurements": pd.DataFrame({"id": ids, "hours": 1, "gcs": 15}),
    }
    tables[table].loc[1:, column] = rounded
    message = refusal(write_study(tmp_path, *tables.values(), stays={"patient": "person"}, **WIDE))
    assert message.startswith(f"{table}.csv, from row 3: ")
    assert f"{column!r} to scientific notation" in message
    assert rounded not in message


def test_ids_that_lost_their_last_digits_are_refused(tmp_path):
    stays = pd.DataFrame({"id": [f"1234567890123{n}0" for n in range(10, 20)], "died": 0, "gcs": 15})
    assert "after their 15th digit" in refusal(write_study(tmp_path, stays, markers={"gcs": {"column": "gcs"}}))
    with duckdb.connect() as connection:
        connection.from_df(stays.assign(id=stays["id"].astype(float) * 17)).to_parquet(str(tmp_path / "a.parquet"))
    study = write_study(tmp_path, stays, stays={"path": "a.parquet"}, markers={"gcs": {"column": "gcs"}})
    assert "scientific notation" in refusal(study)


def test_a_blank_id_continues_the_row_above_once_the_study_says_so(tmp_path):
    def study(**keys):
        measurements = {"path": "stays.csv", "id": "id", "hours": "hours", **keys}
        stays = {"keep": {"ward": ["ICU"]}, **keys}
        return write_study(tmp_path, ONE_SHEET, stays=stays, measurements=measurements, markers=WIDE["markers"])

    message = refusal(study())
    assert message.startswith("stays.csv, from row 3: 4 rows have no id")
    assert "`fill_down: true` under `stays` and `measurements`" in message
    with staged(study(fill_down=True)) as build:
        found = build.query("select stay_id, outcome, value from stays join marker_values using (stay_id) order by 1")
    assert found.to_numpy().tolist() == [["100000", 0, 13], ["a", 0, 9], ["b", 1, 12]]


def test_a_laboratorys_blank_ids_are_outside_the_cohort(tmp_path):
    readings = "id,hours,gcs\na,1,15\na,2,14\n,1,3\na,3,15\n"
    with staged(write_study(tmp_path, "id,died\na,0\n", readings, **WIDE)) as build:
        assert build.read("marker_values")["value"].tolist() == [14]


@pytest.mark.parametrize(
    ("column", "unit"),
    [
        *((column, "minutes") for column in ("offset_minutes", "Time (min)", "minsSinceAdmission")),
        ("offset_s", "seconds"),
        ("study_day", "days"),
    ],
)
def test_another_unit_of_time_is_not_taken_for_hours(tmp_path, column, unit):
    keys = WIDE | {"measurements": {"hours": column}}
    message = refusal(write_study(tmp_path, "id,died\na,0\n", f"id,{column},gcs\na,8,15\n", **keys))
    assert f"looks like {unit}" in message
    assert f"`{unit}`" in message
