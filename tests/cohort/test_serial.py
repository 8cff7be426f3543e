"""Readings in series: visits, corrections, each row's unit, and one marker under several summaries."""

import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.orchestration.cli.terminal.input_report import print_input_report
from tests.support.gates import run_check
from tests.support.studies import staged, write_study

STAYS = """
    id,died,crea,crea_unit,mg,age,weight
    a,0,1.0,mg/dL,2.0,64,80
    b,1,100,µmol/l,1.5,300,-1
    c,0,2.0,2,,40,999
    d,1,0.1,mmol/L,,12,
"""
READINGS = """
    id,visit,code,value,unit,entered,status
    a,T0,LAC,4.1,mmol/L,2021-03-01 10:00,final
    a,t12 ,LAC,13.0,mmol/L,2021-03-01 22:00,final
    a,T12,LAC,3.0,mmol/L,2021-03-02 01:00,Corrected
    a,T12,LAC,9.0,mmol/L,2021-03-03 01:00,preliminary
    a,T18,LAC,1.1 millimoles per litre,,2021-03-02 04:00,final
    a,D3,LAC,2.0,mmol/L,,final
    a,D4,LAC,1.0,mmol/L,,final
    a,D28,LAC,1.0,mmol/L,,final
    b,T0,LAC,2.0,mmol/L,,final
    b,T0,LAC_POC,2.2,mmol/L,2021-03-01 10:00,final
    b,T6,LAC,7,mmol/L,,final
    c,T0,LAC,>15,mmol/L,,final
    c,T12,LAC,5,mmol/L,,final
    c,T18,LAC,99,mmol/L,,final
    d,T0,LAC,8,mmol/L,2021-03-01 10:00,final
    d,T0,LAC,cancelled,,2021-03-01 11:00,corrected
    d,T12,LAC,8,mmol/L,,final
    d,T12,LAC,3,mmol/L,soon,corrected
    a,T0,UO,100,mL,,final
    a,T12,UO,0.25 L,,,final
    a,T0,TEMP,98.6,[degF],,final
    a,T18,TEMP,39,Cel,,final
    a,T0,BP,96/52,mm[Hg],,final
    a,T0,HR,80,Schl./Min,,final
    a,T12,HR,90,Jane Doe,,final
    b,T0,HR,81,Schl./Min,,final
    c,T0,HR,82,Schl./Min,,final
    d,T0,HR,83,S/M,,final
"""
MARKERS = {
    "lactate": {"codes": ["LAC", "LAC_POC"], "unit": "mmol/L"},
    "lactate_change": {"of": "lactate", "take": "change"},
    "lactate_mean": {"of": "lactate", "codes": ["LAC", "LAC_POC"], "take": "mean"},
    "urine_output": {"codes": ["UO"]},
    "warming": {"of": "temperature", "codes": ["TEMP"], "take": "change", "direction": "high_is_bad"},
    "sbp": {"codes": ["BP"]},
    "dbp": {"codes": ["BP"]},
    "heart_rate": {"codes": ["HR"], "unit_spellings": {"s/m": "/min"}},
    "creatinine": {"column": "crea", "unit_column": "crea_unit", "unit_spellings": {"2": "mg/dL"}},
    "magnesium": {"column": "mg", "unit": "mg/dL", "direction": "high_is_bad"},
    "mg_catalogued": {"of": "magnesium", "column": "mg", "unit": "mg/dL"},
}


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    measurements = {
        **{key: key for key in ("code", "value", "unit", "visit", "entered")},
        "visits": {"T0": 0, "T12": 12, "T18": 18, "D3": 72, "D4": 96, "D28": 672},
        "keep": {"status": ["final", "corrected", "amended"]},
    }
    study = write_study(
        tmp_path_factory.mktemp("serial"),
        STAYS,
        READINGS,
        measurements=measurements,
        markers=MARKERS,
        covariates={"age": {"column": "age"}, "weight": {"column": "weight"}},
        kinetics={"window_hours": [48, 120]},
    )
    with staged(study) as database:
        yield database


def values(database, marker, table="marker_values"):
    return dict(database.query(f"select stay_id, value from {table} where marker = ?", [marker]).to_numpy())


def test_the_last_entered_of_the_kept_results_stands(serial):
    assert values(serial, "lactate") == {"a": 4.1, "b": 2.2, "c": 15}
    issues = serial.query("select row_number, reason from input_issues where field = 'lactate'")
    assert dict(issues.to_numpy()) == {
        3: "replaced",
        12: "no_time",  # a visit that is not listed
        15: "implausible",
        16: "replaced",
        17: "not_assessable",
        18: "no_entry_time",
        19: "no_entry_time",
    }


def test_summaries(serial):
    assert values(serial, "lactate_mean") == pytest.approx({"a": (4.1 + 3 + 1.1) / 3, "b": 2.1, "c": 10})
    assert values(serial, "urine_output") == {"a": 350}
    assert values(serial, "warming") == {"a": 2}


def test_a_change_needs_two_times_and_may_be_negative(serial):
    changes = serial.query("select stay_id, value, qualifier from marker_values where marker = 'lactate_change'")
    assert sorted(changes.fillna("").to_numpy().tolist()) == [["a", -3, ""], ["c", -10, "<"]]
    assert values(serial, "lactate_change", "later_values") == {"a": -1}
    described = serial.query("select label, unit, direction from markers where marker = 'lactate_change'")
    assert described.to_numpy().tolist() == [["Lactate (change)", "mmol/L", "high_is_bad"]]


def test_each_reading_is_accounted_for_once(serial):
    fates = dict(serial.query("select status, n_rows from row_accounting where source = 'measurements'").to_numpy())
    assert (fates["left_out"], fates["replaced"], fates["outside_window"]) == (1, 2, 1)
    assert sum(fates.values()) == 28 + 1  # 96/52 is two readings
    assert run_check(INPUT_GATE, "rows_reconcile", serial).error is None
    assert serial.query("select value from comparator_values where stay_id = 'b'")["value"].item() == 2
    assert (values(serial, "sbp"), values(serial, "dbp")) == ({"a": 96}, {"a": 52})


def test_each_row_of_the_stays_has_its_own_unit(serial):
    assert values(serial, "creatinine") == {"a": 88.42, "b": 100, "c": 176.84, "d": 100}


def test_a_marker_that_the_study_defines_keeps_its_unit(serial):
    assert values(serial, "magnesium") == {"a": 2, "b": 1.5}
    assert values(serial, "mg_catalogued") == pytest.approx({"a": 0.823, "b": 0.617}, abs=1e-3)


def test_age_and_weight_have_plausible_ranges(serial):
    issues = serial.query("select field, raw_value from input_issues where source = 'stays' order by all")
    assert issues.to_numpy().tolist() == [["age", "300"], ["weight", "-1"], ["weight", "999"]]


def test_unknown_units_are_shown_only_where_they_recur(serial, capsys):
    assert values(serial, "heart_rate") == {"d": 83}
    print_input_report(serial)
    said = capsys.readouterr().out
    assert "'Schl./Min' (row 25), the text in row 26" in said
    assert "`markers.heart_rate.unit_spellings" in said
    assert "Jane" not in said
