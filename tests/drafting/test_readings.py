"""A second file, of readings."""

import numpy as np
import pandas as pd
import pytest

from sepsimart.orchestration.cli import main
from sepsimart.python_assets.inputs.drafting import sample
from tests.support.drafts import confirmed, people, serial

LABS = ["lactate", "creatinine", "platelets"]
STAYS = people().drop(columns=LABS).assign(admit_date="2025-03-01", admit_time="08:00")


def wide(column="hours", times=(1, 9, 30)):
    return serial(column, times)[["who", column, *LABS]]


def long():
    return wide().melt(["who", "hours"], LABS, "test", "result")


def drafted(init, readings, *arguments, **files):
    return init("a.csv", "--measurements", "b.csv", *arguments, a=STAYS, b=readings, **files)


@pytest.mark.parametrize(
    ("column", "times", "keys"),
    [
        ("Stunden", [1, 9, 30], {"hours": "Stunden"}),
        ("Time", ["00:40", "09:00", "30:15"], {"hours": "Time"}),
        ("offset_minutes", [8, 20, 600], {"minutes": "offset_minutes"}),
        ("offset_seconds", [60, 600, 9000], {"seconds": "offset_seconds"}),
        ("Offset", [1800, 50_000, 200_000], {"seconds": "Offset"}),
        ("days_since_admission", [0, 0.5, 2], {"days": "days_since_admission"}),
        ("labresultoffset", [30, 900, 2000], {"minutes": "labresultoffset"}),
        ("Abnahme", ["2025-03-01 09:00", "2025-03-01 19:00", "2025-03-03 09:00"], {"time": "Abnahme"}),
        ("draw", ["T0", "T12", "T48"], {"visit": "draw", "visits": {"T0": 0, "T12": 12, "T48": 48}}),
        ("day", [1, 2, 7], {"visit": "day", "visits": {"1": 0, "2": 24, "7": 144}}),
    ],
)
def test_when_a_reading_was_taken(init, column, times, keys):
    study = confirmed(drafted(init, wide(column, times)))
    assert {key: getattr(study.measurements, key) for key in keys} == keys
    assert set(study.markers) == set(LABS)


@pytest.mark.parametrize(("column", "times"), [("visit", ["T1", "T2", "T3"]), ("time", [1, 2, 3])])
def test_visits_that_only_give_an_order_are_a_question(init, column, times):
    assert drafted(init, wide(column, times)).read_text("utf-8").count(": CONFIRM HOURS") == 3


def test_dates_and_times_in_two_columns(init):
    study = confirmed(drafted(init, wide("draw_time", ["09:00", "12:00", "23:00"]).assign(draw_date="2025-03-01")))
    assert (study.stays.time_zero, study.measurements.time) == (
        ("admit_date", "admit_time"),
        ("draw_date", "draw_time"),
    )


def test_a_long_table_is_recognised_by_its_cells(init):
    units = {"lactate": "mmol/l", "creatinine": "µmol/l", "platelets": "G/l"}
    readings = long().assign(Einheit=lambda rows: rows["test"].map(units))
    study = confirmed(drafted(init, readings.rename(columns={"who": "Fall", "test": "Analyt", "result": "Wert"})))
    found = study.measurements
    assert (found.id, found.code, found.value, found.unit) == ("Fall", "Analyt", "Wert", "Einheit")
    assert {name: marker.unit for name, marker in study.markers.items()} == dict.fromkeys(LABS)


def test_withdrawn_results_and_other_fluids_are_left_out(init):
    readings = long().assign(
        status=np.resize(["final"] * 8 + ["corrected", "cancelled"], 540),
        specimen=np.resize(["Blood"] * 6 + ["Urine"], 540),
        reported="2025-03-04 10:00",
    )
    found = confirmed(drafted(init, readings)).measurements
    assert found.keep == {"status": ["corrected", "final", ""], "specimen": ["Blood", ""]}
    assert (found.hours, found.entered) == ("hours", "reported")


def test_a_dictionary_names_the_codes(init):
    codes = pd.DataFrame(
        {"itemid": [11, 12, 13], "label": ["Lactate", "Creatinine", "Creatinine"], "fluid": ["Blood", "Blood", "Urine"]}
    )
    readings = long().assign(itemid=lambda rows: rows.pop("test").map(dict(zip(LABS, (11, 12, 13), strict=True))))
    file = drafted(init, readings, "--dictionary", "c.csv", c=codes)
    assert {name: marker.codes for name, marker in confirmed(file).markers.items()} == {
        "lactate": ["11"],
        "creatinine": ["12"],
    }
    assert "13 (Creatinine in urine): 180 readings; nearest marker creatinine" in file.read_text("utf-8")


def test_a_code_that_few_stays_have_is_only_counted(init):
    readings = pd.concat([long(), pd.DataFrame([{"who": "P001", "hours": 1, "test": "ask Mrs Abel", "result": 1}] * 9)])
    draft = drafted(init, readings).read_text("utf-8")
    assert "Abel" not in draft
    assert "rarer codes: 1" in draft


def test_markers_that_few_stays_have_in_the_window_stay_out_of_the_panel(init):
    readings = wide()
    late = readings["platelets"].where((readings["hours"] > 24) | (readings.index < 45))
    file = drafted(init, readings.assign(crp=late, il6=late, ldh=late, ferritin=late))
    assert len(confirmed(file).markers) == 5  # three of five are the 60% that the index needs
    assert "in 25% of the stays" in file.read_text("utf-8")


def test_another_unit_far_down_a_large_file_keeps_a_marker_out(init, monkeypatch):
    monkeypatch.setattr(sample, "MAX_CELLS", 450)
    file = drafted(init, wide().assign(platelets=lambda rows: rows["platelets"] * np.where(rows.index < 125, 1, 1000)))
    assert set(confirmed(file).markers) == {"lactate", "creatinine"}
    assert "of its values are implausible" in file.read_text("utf-8")


def test_readings_on_another_sheet(init, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as workbook:
        STAYS.to_excel(workbook, sheet_name="patients", index=False)
        wide().assign(who=lambda rows: rows["who"].drop_duplicates()).to_excel(workbook, sheet_name="labs", index=False)
    found = confirmed(init("a.xlsx", "--sheet", "patients", "--measurements-sheet", "labs")).measurements
    assert (found.path, found.sheet, found.fill_down) == ("a.xlsx", "labs", True)


def test_a_days_later_draw_is_not_drafted_as_a_correction(init):
    readings = long().drop(columns="hours").assign(draw_date="2025-03-01", reported="2025-03-01 18:00")
    assert confirmed(drafted(init, readings)).measurements.entered is None


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_the_option_that_a_refusal_names_reads_the_readings(init, tmp_path, capsys, encoding):
    STAYS.to_csv(tmp_path / "a.csv", index=False)
    wide().assign(ward="Süd").to_csv(tmp_path / "b.csv", index=False, encoding=encoding)
    assert main(["init", "a.csv", "--measurements", "b.csv"]) == 2
    assert "--measurements-encoding" in capsys.readouterr().err
    study = confirmed(init("a.csv", "--measurements", "b.csv", "--measurements-encoding", encoding))
    assert (study.measurements.encoding, set(study.markers)) == (encoding, set(LABS))
