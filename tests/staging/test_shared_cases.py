"""The exports in ../shared/cases, each run whole and compared with its right result. Skipped where they are absent."""

import shutil

import pandas as pd
import pytest
import yaml

from sepsimart import Warehouse
from tests.support.cohorts import SHARED
from tests.support.commands import sepsimart
from tests.support.drafts import confirmed

CASES = SHARED / "cases"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CASES.is_dir(), reason="the cases are not here")]

# By case: what its study file must declare, as dotted keys, to give expected.csv. None removes a key.
DECLARED = {
    "bounds-in-words": {},
    "bp-and-gcs-text": {},
    "cell-spellings": {},
    "corrected-results": {"measurements.entered": "reported"},
    "dst-local": {"stays.timezone": "Europe/Berlin"},
    "excel-percent": {},
    "german-months": {},
    "minute-offsets": {"measurements.hours": None, "measurements.minutes": "offset_minutes"},
    "one-sheet-serial": {"stays.fill_down": True, "measurements.fill_down": True},
    "oracle-timestamps": {},
    "redcap-events": {"stays.visit": "redcap_event_name", "stays.at": "baseline_arm_1", "outcome.at": "day_28_arm_1"},
    "sas-dtdate": {},
    "sentinels": {"covariates.age.missing": [300, -1, 9999999]},
    "sas-e8601dn": {},
    "split-date-time": {
        "stays.time_zero": ["admit_date", "admit_time"],
        "measurements.time": ["draw_date", "draw_time"],
    },
    "spss-datetime-as-date": {},
    "spss-one-bad-date": {},
    "stata-float-date": {},
    "unit-spellings": {},
    "yymm01-dates": {"stays.date_format": "year_first"},
}
# By case: the exit status of its study file as it stands, and what the run must say.
AS_GIVEN = {
    "init-repeated-rows": (2, "'studyid' has 40 values in 120 rows", "Set `stays.patient`"),
    "corrected-results": (0, "13 draws have two different results", "`measurements.entered`"),
    "minute-offsets": (2, "'offset_minutes' looks like minutes"),
    "mixed-encoding": (2, "stays.csv, row 62: it mixes encodings"),
    "one-sheet-serial": (2, "If a blank id continues the row above, set `fill_down: true`"),
    "redcap-events": (3, "name their column as `stays.visit`"),
    "sci-ids-join": (2, "stays.csv, from row 2", "'stay_id' to scientific notation"),
    "sci-patient-ids": (2, "stays.csv, from row 2", "'patient_id' to scientific notation"),
    "sci-stay-ids": (2, "stays.csv, from row 2", "'stay_id' to scientific notation"),
    "yymm01-dates": (2, "`stays.date_format`"),
}


def copy_of(case, folder, declared=None):
    """Copies the case, and returns its study file with these keys set."""
    study = shutil.copytree(CASES / case, folder / case, copy_function=shutil.copyfile) / "study.yml"
    study.parent.chmod(0o700)
    content = yaml.safe_load(study.read_text("utf-8"))
    for dotted, value in {"validation.bootstrap": 20, **(declared or {})}.items():
        *parents, key = dotted.split(".")
        section = content
        for parent in parents:
            section = section.setdefault(parent, {})
        section[key] = value
        if value is None:
            del section[key]
    study.write_text(yaml.safe_dump(content), "utf-8")
    return study


def assert_gives_expected(study):
    """Runs the study, and compares each column of the expected.csv beside it."""
    finished = sepsimart("run", study, "--out", study.parent / "out")
    assert finished.status == 0, finished.err
    warehouse = Warehouse(study.parent / "out")
    values = warehouse.sql(
        """
        select stay_id, marker as name, value, qualifier from marker_values
        union all select stay_id, covariate, value, qualifier from covariate_values
        """
    ).pivot(index="stay_id", columns="name")
    found = warehouse.sql("from stays").set_index("stay_id")
    found = found.join([values["value"], values["qualifier"].add_suffix("_qualifier")])
    expected = pd.read_csv(study.parent / "expected.csv", dtype={"stay_id": str}, index_col="stay_id")
    assert sorted(found.index) == sorted(expected.index)
    for name, column in expected.items():
        cells = column.dropna()
        wanted = pd.to_datetime(cells).to_dict() if name == "time_zero" else pytest.approx(cells.to_dict())
        assert found[name].dropna().to_dict() == wanted, name


@pytest.mark.parametrize("case", DECLARED)
def test_the_right_values(tmp_path, case):
    assert_gives_expected(copy_of(case, tmp_path, DECLARED[case]))


@pytest.mark.parametrize("case", AS_GIVEN)
def test_the_right_message(tmp_path, case):
    status, *phrases = AS_GIVEN[case]
    finished = sepsimart("run", copy_of(case, tmp_path), "--out", tmp_path / "out")
    assert finished.status == status
    said = " ".join((finished.out + finished.err).split())
    assert [phrase for phrase in phrases if phrase not in said] == []
    assert (tmp_path / "out" / "warehouse.duckdb").exists() == (status == 0)


def test_minutes_are_pointed_out_whatever_the_column_is_called(tmp_path):
    study = copy_of("minute-offsets", tmp_path, {"measurements.hours": "offset"})
    labs = study.parent / "labs.csv"
    labs.write_text(labs.read_text().replace("offset_minutes", "offset"))
    assert "looks like minutes" in " ".join(sepsimart("run", study, "--out", tmp_path / "out").out.split())


def test_merged_cells_need_no_declaration(tmp_path):
    paths = dict.fromkeys(("stays.path", "measurements.path"), "merged.xlsx")
    assert_gives_expected(copy_of("one-sheet-serial", tmp_path, paths))


def draft_of(case, file, folder):
    draft = copy_of(case, folder).with_name("draft.yml")
    assert sepsimart("init", draft.with_name(file), "--to", draft).status == 0
    return draft


@pytest.mark.parametrize(
    ("case", "file"),
    [
        ("redcap-init", "export.csv"),
        ("redcap-events", "export.csv"),
        ("one-sheet-serial", "serial.xlsx"),
        ("one-sheet-serial", "merged.xlsx"),
    ],
)
def test_the_confirmed_draft_gives_the_right_values(tmp_path, case, file):
    draft = draft_of(case, file, tmp_path)
    confirmed(draft)
    assert_gives_expected(draft)


def test_the_draft_of_repeated_rows_has_each_person_once(tmp_path):
    draft = draft_of("init-repeated-rows", "stays.csv", tmp_path)
    assert "'studyid' has 40 values in 120 rows" in draft.read_text("utf-8")
    stays = confirmed(draft).stays
    assert (stays.id, stays.keep) == ("studyid", {"timepoint": ["T0"]})


def test_the_draft_of_odd_names_has_the_right_markers(tmp_path):
    draft = draft_of("init-names", "stays.csv", tmp_path)
    assert "#   Bed: " in draft.read_text("utf-8")
    study, right = confirmed(draft), confirmed(draft.with_name("study.yml"))
    assert study.markers.keys() == {*right.markers, "ferritin"}
    for name, marker in right.markers.items():
        assert (study.markers[name].column, study.markers[name].unit or study.marker(name).unit) == (
            marker.column,
            marker.unit,
        )
