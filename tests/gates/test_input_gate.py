"""Every check of the input gate fails here, and says why without quoting a patient."""

import pandas as pd
import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.python_assets.errors import GateError, InputError
from tests.support.gates import run_check
from tests.support.studies import PLAIN_MARKERS, plain_stays, staged, write_study

LONG = {"code": "code", "value": "value", "hours": "hours"}


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """One cohort with many faults, since the gate must report them all at once."""
    stays = plain_stays(40).astype(object).assign(creatinine=1.27, ward="a", person="one")
    stays["died"] = ["1"] * 5 + ["0"] * 33 + ["maybe"] * 2
    stays["sodium"] = None
    stays["gcs"] = "3T"
    stays = pd.concat([stays, stays.iloc[[0]], stays.iloc[[1]].assign(lactate=17.3)])
    readings = pd.DataFrame({"id": ["stay00000", "0000001"], "code": "HeartRate", "value": 80, "hours": 1})
    markers = PLAIN_MARKERS | {
        "creatinine": {"column": "creatinine", "unit": "umol/L"},
        "heart_rate": {"codes": ["HeartRate", "HartRate"]},
    }
    study = write_study(
        tmp_path_factory.mktemp("broken"),
        stays,
        readings,
        markers=markers,
        stays={"patient": "person"},
        measurements=LONG,
        analyses=["index"],
    )
    with staged(study) as build:
        return INPUT_GATE.run(build), build.read("input_issues")


@pytest.mark.parametrize(
    ("check", "said"),
    [
        ("ids_are_unique", "rows 3 and 43"),
        ("outcome_codes_are_known", "'maybe' (2 stays, first in row 40)"),
        ("values_are_usable", "100% of the values of creatinine are unusable"),
        ("values_are_usable", "would fit the unit mg/dL"),
        ("stays_match_measurements", "only 2% of the stays"),
        ("codes_occur", "'HartRate' of heart_rate never occurs. Did you mean 'HeartRate'?"),
        ("enough_events", "10 of each are needed"),
        ("index_coverage", "only 0% of the stays have 60% of the panel"),
    ],
)
def test_each_fault_is_named(broken, check, said):
    verdict, _ = broken
    assert said in verdict.problems[check]
    assert said in str(verdict.error)
    assert not verdict.rows.query("name == @check")["passed"].all()


def test_the_message_holds_no_id_or_value(broken):
    verdict, _ = broken
    assert isinstance(verdict.error, GateError)
    assert not any(secret in str(verdict.error) for secret in ("stay000", "1.27", "17.3"))


def test_values_that_could_not_be_assessed_do_not_block(broken):
    assert broken[0].rows.query("name == 'values_are_usable' and subject == 'gcs'")["passed"].tolist() == [True]


def test_an_identical_repeat_is_one_stay_and_is_listed(broken):
    assert broken[1].query("reason == 'duplicate'")[["stay_id", "row_number"]].to_numpy().tolist() == [
        ["stay00000", 42]
    ]


def test_only_a_header(tmp_path):
    with staged(write_study(tmp_path, plain_stays().head(0))) as build:
        assert "a header and no rows" in INPUT_GATE.run(build).problems["has_stays"]


def test_ambiguous_formats_ask_for_the_setting(tmp_path):
    stays = plain_stays().assign(start="01/02/2025 10:00", gcs=15, lactate=2, sodium="1,250")
    with staged(write_study(tmp_path, stays, stays={"time_zero": "start"})) as build:
        error = INPUT_GATE.run(build).error
    assert isinstance(error, InputError)
    assert "`stays.date_format`" in str(error)
    assert "`stays.decimal`" in str(error)


def test_limits_have_edges_and_a_change_is_recorded(tmp_path):
    stays = plain_stays(100).astype(object).assign(person=lambda stays: stays["died"], site="a")
    stays.loc[:9, "lactate"] = 9999
    stays.loc[:10, "gcs"] = 99
    stays.loc[:19, "sodium"] = 9
    study = write_study(
        tmp_path,
        stays,
        stays={"patient": "person"},
        gates={"markers": {"sodium": {"max_unusable_share": 0.25}}},
        analyses=["models"],
        validation={"holdout": {"column": "site", "values": ["b"]}},
    )
    with staged(study) as build:
        verdict = INPUT_GATE.run(build)
    usable = verdict.rows.query("name == 'values_are_usable'").set_index("subject").loc[["lactate", "gcs", "sodium"]]
    assert usable["passed"].tolist() == [True, False, True]
    assert usable["limit_changed"].tolist() == [False, False, True]
    assert set(verdict.problems) == {"values_are_usable", "enough_patients", "holdout_has_stays", "listed_values_occur"}


def test_faults_in_one_of_several_files(tmp_path):
    stays = plain_stays(40).astype(object).assign(died=1, start="2025-01-01")
    stays.loc[25:, ["gcs", "start"]] = [0, "1900-01-01"]
    study = write_study(tmp_path, stays[:20], stays={"path": "stays*.csv", "time_zero": "start"})
    pd.concat([stays[20:], stays[:1].assign(lactate=17.3)]).to_csv(tmp_path / "stays2.csv", index=False)
    with staged(study) as build:
        problems = INPUT_GATE.run(build).problems
    assert "rows 2 and 22 of files 1 and 2" in problems["ids_are_unique"]
    assert "(file 2 in name order), from row 7: 38% of the values of gcs" in problems["values_are_usable"]
    assert "under `stays.missing`" in problems["values_are_usable"]
    assert "only 0 non-events" in problems["enough_events"]


def test_a_lost_row_does_not_reconcile(demo_build):
    assert run_check(INPUT_GATE, "rows_reconcile", demo_build).error is None
    demo_build.connection.execute("update raw_sources set n_read = n_read + 1")
    assert "rows_reconcile" in str(run_check(INPUT_GATE, "rows_reconcile", demo_build).error)
