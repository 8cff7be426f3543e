"""The study that a scenario stands for, and what is said of one that is mistyped."""

import pytest

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study.changes import changed_settings, described_changes
from sepsimart.python_assets.study_file import load_study
from tests.support.commands import sepsimart
from tests.support.pages import blocks
from tests.support.studies import OUTCOME, plain_stays, write_study

ADULTS = {"name": "Adults", "variable": "age", "at_least": 18}
STUDY = {
    "outcome": OUTCOME | {"days": "days", "horizon_days": 90},
    "covariates": {"age": {"column": "age"}},
    "cohort": [ADULTS],
    "labels": {"gcs": "Coma scale"},
}


def changes(folder, part):
    study = load_study(write_study(folder, "id", **STUDY, scenarios={"other": part}))
    return described_changes(study, study.scenario_studies["other"])


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ({"outcome": {"horizon_days": 28}}, "outcome.horizon_days: 28"),
        ({"outcome": {"days": None, "horizon_days": None}}, "outcome.days: none; outcome.horizon_days: none"),
        ({"markers": {"gcs": None}}, "markers without gcs"),
        ({"markers": ["lactate"]}, "markers without gcs, sodium"),
        ({"markers": {"map": {"column": "map"}}}, "markers with map"),
        ({"cohort": None}, "cohort without Adults"),
        ({"cohort": []}, "cohort without Adults"),
        ({"cohort": [ADULTS | {"at_least": 0, "below": None}]}, "cohort.Adults.at_least: 0"),
        ({"cohort": [{"name": "Some", "column": "id", "in": ["A7"]}]}, "cohort without Adults; cohort with Some"),
        ({"stays": {"keep": {"id": ["A7", "B9"]}}}, "stays.keep: 1 listed"),
    ],
)
def test_mappings_merge_lists_replace_and_null_removes(tmp_path, part, expected):
    assert changes(tmp_path, part) == expected


@pytest.mark.parametrize(
    ("part", "said"),
    [
        ({"outcome": {"horizon": 28}}, "unknown key 'horizon'. Did you mean 'horizon_days'"),
        ({"markers": {"lactat": None}}, "markers.lactat: the study has no such key to remove. Did you mean 'lactate'"),
        ({"markers": ["lactat"]}, "the study has no 'lactat'. Did you mean 'lactate'"),
        ({"covariates": None}, "'age' is no marker, covariate or comparator"),
        ({"outcome": {"horizon_days": 90}}, "changes nothing"),
        ({"stays": {"path": "other.csv"}}, "stays.path: a scenario shares this"),
        ({"stays": {"patient": "person"}}, "stays.patient: a scenario shares this"),
        ({"scenarios": {"inner": {}}}, "scenarios: a scenario shares this"),
    ],
)
def test_a_mistake_names_its_scenario(tmp_path, part, said):
    with pytest.raises(InputError, match=f"(?s)study.yml, scenario 'other': .*{said}"):
        changes(tmp_path, part)


def test_the_study_keeps_its_own_name_in_the_results(tmp_path):
    with pytest.raises(InputError, match=r"scenario 'Main'.*Use another name"):
        load_study(write_study(tmp_path, "id", scenarios={"Main": {"markers": ["gcs"]}}))


def test_a_mistyped_column_stops_the_run_before_any_fit(tmp_path):
    study = write_study(tmp_path, plain_stays(), scenarios={"in hospital": {"outcome": {"column": "dead"}}})
    finished = sepsimart("check", study, "--out", tmp_path / "out")
    assert finished.status == 2
    assert "there is no column 'dead'" in finished.err
    assert "The scenario 'in hospital' reads 'dead'." in finished.err


def test_spark_is_refused(tmp_path):
    study = write_study(tmp_path, plain_stays(), scenarios={"short": {"markers": ["gcs"]}})
    finished = sepsimart("run", study, "--out", tmp_path / "out", "--engine", "spark")
    assert (finished.status, "`scenarios` run on DuckDB alone" in finished.err) == (2, True)


def test_the_example_of_the_manual_loads(tmp_path):
    keys = {"measurements": {"code": "code", "value": "value", "hours": "hours"}}
    markers = {"lactate": {"codes": ["lactate"], "unit": "mmol/L"}, "gcs": {"column": "gcs"}, "map": {"codes": ["map"]}}
    file = write_study(tmp_path, "id", "id", **STUDY, **keys, markers=markers)
    file.write_text(file.read_text() + blocks("scenarios.md", "yaml")[0])
    assert load_study(file).scenario_studies["First 6 hours"].measurements.window_hours == (0, 6)


def test_a_scenario_can_do_without_the_readings(tmp_path):
    markers = {"lactate": {"codes": ["lactate"], "unit": "mmol/L"}, "gcs": {"column": "gcs"}}
    scenarios = {"bedside": {"markers": ["gcs"], "measurements": None}}
    study = write_study(tmp_path, "id", "id", measurements={"hours": "hours"}, markers=markers, scenarios=scenarios)
    assert list(load_study(study).scenario_studies["bedside"].sources) == ["stays"]


def test_another_order_of_the_criteria_is_a_change():
    first_stay = {"name": "First stay", "first_stay": True}
    studies = [{"cohort": [ADULTS, first_stay]}, {"cohort": [first_stay, ADULTS]}]
    assert changed_settings(studies) == {"order of the criteria": ["Adults, First stay", "First stay, Adults"]}
