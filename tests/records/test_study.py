"""What a study with `records` is given, and what it is refused, before any record is read."""

import pytest
import yaml

from sepsimart import InputError
from sepsimart.orchestration.definitions.dbt_runner import DbtProject
from sepsimart.python_assets.study.concepts import rate_unit
from sepsimart.python_assets.study_file import load_study
from tests.support.pages import blocks
from tests.support.records import write_yaml
from tests.support.studies import OUTCOME, PLAIN_MARKERS

MIMIC, MEDS = {"format": "mimic_iv"}, {"format": "meds"}
OWN = yaml.safe_load(blocks("how-to/own-hospital.md", "yaml")[0])["records"]
STUDY = {"records": MIMIC, "outcome": {"derived": "hospital_death"}, "markers": ["lactate"]}
SEPTIC = {"cohort": [{"sepsis3": True}]}
SHOCK = {"derived": "septic_shock"}
DERIVES = {"analyses": [], "outcome": None, "markers": None}


def loaded(folder, **keys):
    return load_study(write_yaml(folder / "study.yml", STUDY | keys))


def test_the_first_example(tmp_path):
    (tmp_path / "study.yml").write_text(blocks("records.md", "yaml")[0])
    study = load_study(tmp_path / "study.yml")
    assert [marker.name for marker in study.panel] == ["creatinine", "lactate", "map", "platelets", "sofa"]
    assert (study.covariates["sex"].type, study.outcome.name, study.cohort[0].name) == ("category", "death", "Sepsis-3")


def test_a_marker_brings_its_inputs_or_its_own_codes(tmp_path):
    markers = {
        "nlr": {},
        "rise": {"of": "lactate", "take": "change"},
        "lipase": {"codes": [50956], "unit": "U/L", "direction": "high_is_bad"},
    }
    study = loaded(tmp_path, markers=markers)
    assert [(m.name, m.unit) for m in study.panel] == [("lipase", "U/L"), ("nlr", "ratio"), ("rise", "mmol/L")]
    assert {"neutrophils", "lymphocytes"} < study.markers.keys()
    assert dict(study.records.mapped)["lipase"].codes == ["50956"]


def test_a_seed_of_the_studys_own_replaces_the_items(tmp_path):
    (tmp_path / "dbt" / "seeds").mkdir(parents=True)
    (tmp_path / "dbt" / "seeds" / "mimic_iv_items.csv").write_text("item,concept,unit\n7,lactate,mg/dL\n")
    [(name, concept)] = loaded(tmp_path, dbt="dbt").records.mapped
    assert (name, concept.codes, concept.unit) == ("lactate", ["7"], "mg/dL")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"records": MEDS, **SEPTIC}, "MEDS has no microbiology"),
        ({"records": MEDS | {"time_zero": "sepsis_onset"}}, "cannot give suspected_infections or sepsis3"),
        ({"records": MEDS, "outcome": {"derived": "septic_shock"}}, "MEDS has no microbiology"),
        ({"records": OWN | {"cultures": None}, **DERIVES, **SEPTIC}, "no `records.cultures`"),
        ({"records": MEDS, "outcome": {"derived": "death"}}, "how long the survivors were followed"),
        ({"records": OWN}, "records.stays.died_at: needed"),
        ({"outcome": {"derived": "sepsis3"}, "markers": ["sofa_renal"]}, "defines Sepsis-3"),
        ({"outcome": {"derived": "sepsis3"}, "markers": {"s": {"of": "sofa"}}}, "defines Sepsis-3"),
        ({"outcome": SHOCK}, "markers.lactate: its value from up to 48 hours before the onset defines septic shock"),
        ({"outcome": SHOCK, "markers": ["sofa_cardiovascular"]}, "defines septic shock"),
        ({"outcome": SHOCK, "markers": ["urea"], "covariates": ["lactate"]}, "covariates.lactate: its value"),
        ({"outcome": SHOCK, "records": MIMIC | {"time_zero": "sepsis_onset"}}, "end the window earlier"),
        ({"outcome": {"derived": "sepsis3"}, **SEPTIC}, "every stay of a Sepsis-3 cohort"),
        ({"outcome": {"derived": "death", "days": "d"}}, "needs no `days`"),
        ({"outcome": {"derived": "death", "horizon_days": 0.5}}, "`records.window_hours` ends"),
        ({"markers": ["lactat"]}, "Did you mean 'lactate'"),
        ({"markers": ["procalcitonin"]}, "no codes for it"),
        ({"markers": None}, "name at least one"),
        ({"stays": {"path": "stays.csv"}}, "takes the place of `stays`"),
        ({"records": MIMIC | {"concepts": {"platelet": {"codes": [1]}}}}, "nothing reads this concept"),
        ({"records": MIMIC | {"concepts": {"urea": {"codes": [50912]}}}}, "mapped twice"),
        ({"records": MIMIC | {"concepts": {"dopamine": {"unit": "mL/h"}}}}, "unknown or ambiguous"),
        ({"records": OWN | {"readings": OWN["readings"] | {"unit": None}}, **DERIVES}, "creatinine: it needs a `unit`"),
        ({"records": None, "stays": {"path": "s.csv"}, "markers": PLAIN_MARKERS}, "this needs `records`"),
        (
            {"records": None, "stays": {"path": "s.csv"}, "markers": PLAIN_MARKERS, "outcome": OUTCOME, "analyses": []},
            "an empty list goes with `records`",
        ),
    ],
)
def test_refusals(tmp_path, keys, words):
    with pytest.raises(InputError) as refusal:
        loaded(tmp_path, **keys)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("drug", "unit", "rate", "canonical"),
    [
        ("norepinephrine", "mcg/kg/min", 0.1, 0.1),
        ("norepinephrine", "µg/min", 8, 0.1),
        ("norepinephrine", "mg/hr", 0.48, 0.1),
        ("dopamine", "mg/kg/h", 0.3, 5),
        ("vasopressin", "units/min", 0.04, 2.4),
        ("vasopressin", "U/kg/h", 0.03, 2.4),
    ],
)
def test_rates_for_80_kg(drug, unit, rate, canonical):
    conversion, power = rate_unit(drug, unit)
    assert rate * conversion.multiply_by / conversion.divide_by * 80**power == pytest.approx(canonical)


def test_a_study_without_records_builds_none_of_their_models():
    parts = {part for node in DbtProject().tables.values() for part in node["fqn"]}
    assert "cohort" in parts
    assert not parts & {"records", "clinical", "mimic_iv", "meds", "tables"}
