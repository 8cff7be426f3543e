"""Readings that an export holds twice."""

import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from tests.support.gates import run_check
from tests.support.studies import staged, write_study

STAYS = "id,died,start\ntimed,0,2021-03-01 08:00\ndated,1,2021-03-01 08:00\n"
READINGS = """
    id,time,code,value
    timed,2021-03-01 09:00,UO,100
    timed,2021-03-01 09:00,UO,30
    timed,2021-03-01 10:00,UO,100
    timed,2021-03-01 09:00:00,UO,100.0
    timed,2021-03-01 09:00,DRAIN,100
    timed,2021-03-01 09:00,BP,120/60
    timed,2021-03-01 10:00,BP,90/45
    timed,2021-03-01 10:00,BP,90/45
    timed,2021-03-01 09:00,HR,80
    timed,2021-03-01 09:00,HR,80
    dated,2021-03-01,UO,50
    dated,2021-03-01,UO,50
"""
MARKERS = {
    "urine_output": {"codes": ["UO", "DRAIN"]},
    "map": {"derived": True, "take": "mean"},
    "sbp": {"codes": ["BP"], "panel": False},
    "dbp": {"codes": ["BP"], "panel": False},
    "heart_rate": {"codes": ["HR"]},
}


def built(folder, **keys):
    measurements = {"code": "code", "value": "value", "time": "time", **keys}
    return staged(
        write_study(folder, STAYS, READINGS, stays={"time_zero": "start"}, measurements=measurements, markers=MARKERS)
    )


def values(database):
    rows = database.query("select stay_id, marker, value from marker_values where marker <> 'heart_rate'")
    return {(stay, marker): value for stay, marker, value in rows.to_numpy()}


def test_a_repeat_counts_once_and_one_without_a_time_of_day_is_a_question(tmp_path):
    with built(tmp_path) as database:
        assert (values(database)["timed", "urine_output"], values(database)["timed", "map"]) == (330, 70)
        issues = database.query("select distinct row_number, reason from input_issues")
        assert dict(issues.to_numpy()) == {5: "repeated", 9: "repeated", 13: "ambiguous_repeat"}
        assert "`measurements.count_repeats`" in str(run_check(INPUT_GATE, "formats_are_unambiguous", database).error)
        assert run_check(INPUT_GATE, "rows_reconcile", database).error is None


@pytest.mark.parametrize(("count_repeats", "timed", "dated"), [(True, 430, 100), (False, 330, 50)])
def test_the_study_settles_it(tmp_path, count_repeats, timed, dated):
    with built(tmp_path, count_repeats=count_repeats) as database:
        assert [values(database)[stay, "urine_output"] for stay in ("timed", "dated")] == [timed, dated]
        assert run_check(INPUT_GATE, "formats_are_unambiguous", database).error is None
