"""A row per visit in the stays, as in a longitudinal REDCap export."""

import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.python_assets.errors import InputError
from tests.support.gates import run_check
from tests.support.studies import OUTCOME, staged, write_study

EXPORT = """
    id,event,form,site,lactate,sofa,died
    1,day_28_arm_1,,,,,1
    1,baseline_arm_1,,north,2.9,3,0
    1,day_3_arm_1,,,9.9,8,0
    1,day_7_arm_1,,,8.8,9,0
    2,baseline_arm_2,,north,4.1,4,
    2,baseline_arm_2,drugs,,,,
    2,day_28_arm_2,,,,,0
    2,day_28_arm_2,drugs,,,,
    3,baseline_arm_1,,north,1.9,5,0
    3,day_3_arm_1,,,,x,
    4,baseline_arm_1,,south,1.4,6,
    4,day_28_arm_1,,,,,1
    5,baseline_arm_1,,north,1.5,7,
    5,day_28_arm_1,,,,,1
    5,day_28_arm_2,,,,,0
"""
STAYS = {"visit": "event", "at": ["baseline_arm_1", "baseline_arm_2"], "keep": {"form": [""], "site": ["north"]}}


def write(folder, outcome_at=("day_28_arm_1", "day_28_arm_2")):
    return write_study(
        folder,
        EXPORT,
        stays=STAYS,
        outcome=OUTCOME | {"at": list(outcome_at)},
        markers={"lactate": {"column": "lactate", "unit": "mmol/L"}, "sofa": {"column": "sofa", "at": "day_3_arm_1"}},
    )


def test_each_variable_comes_from_its_visit(tmp_path):
    with staged(write(tmp_path)) as database:
        statuses = dict(database.query("select stay_id, outcome_status from stays where stay_id <> '5'").to_numpy())
        assert statuses == {"1": "event", "2": "no_event", "3": "unknown"}
        values = database.query("select stay_id || marker, value from marker_values")
        assert dict(values.to_numpy()) == {
            "1lactate": 2.9,
            "1sofa": 8,
            "2lactate": 4.1,
            "3lactate": 1.9,
            "5lactate": 1.5,
        }
        assert database.query("select row_number from input_issues where field = 'sofa'")["row_number"].item() == 11
        assert dict(database.query("select status, n_rows from row_accounting").to_numpy()) == {
            "used": 4,
            "later_visit": 5,
            "other_visit": 1,
            "not_kept": 3,
            "outside_cohort": 1,
            "conflicting_duplicate": 1,
        }
        assert "rows 15 and 16" in str(run_check(INPUT_GATE, "ids_are_unique", database).error)


def test_a_visit_that_no_row_has(tmp_path):
    with (
        pytest.raises(InputError, match=r"no row has 'day28_arm_1'.*'day_28_arm_1'"),
        staged(write(tmp_path, ["day28_arm_1"])),
    ):
        pass


def test_a_death_at_an_earlier_visit_is_not_lost(tmp_path):
    export = "id,event,gcs,died\n1,d0,15,0\n1,d28,,0\n2,d0,9,0\n2,d7,,1\n3,d0,15,0\n3,d28,,\n3,d90,,1\n4,d7,,1\n"

    def study(**keys):
        stays, outcome = {"visit": "event", "at": "d0", **keys}, OUTCOME | {"at": "d28"}
        return write_study(tmp_path, export, stays=stays, outcome=outcome, markers={"gcs": {"column": "gcs"}})

    with pytest.raises(InputError, match="rows 5, 8: 2 of the stays have the event at another visit"), staged(study()):
        pass
    export += "2,d28,,1\n"
    with staged(study(keep={"event": ["d0", "d7", "d28"]})) as database:
        statuses = dict(database.query("select stay_id, outcome_status from stays").to_numpy())
    assert statuses == {"1": "no_event", "2": "event", "3": "unknown"}
