"""A study file that makes no sense is refused, with the key and the fix."""

import pytest

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.study_file import load_study
from tests.support.studies import OUTCOME, write_study


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"marker": {}}, "unknown key 'marker'. Did you mean 'markers'"),
        ({"validation": {"fold": 5}}, "validation: unknown key 'fold'. Did you mean 'folds'"),
        ({"validation": {"folds": 1}}, "validation.folds"),
        ({"validation": {"holdout": 0.3}}, "only `models` and `course` set stays aside"),
        ({"markers": {"lactat": {"column": "x"}}}, "needs a `direction`. Did you mean 'lactate'"),
        ({"markers": {"lactate": {"column": "x"}}}, "markers.lactate: it needs a `unit`"),
        ({"markers": {"urea": {"column": "x", "unit": "mg/dL"}}}, "mg/dL BUN, mg/dL urea"),
        ({"markers": {"d_dimer": {"column": "x", "unit": "ng/mL"}}}, "ng/mL FEU"),
        ({"markers": {"x": {"column": "x", "direction": "two_sided"}}}, "needs `normal"),
        ({"markers": {"gcs": {"column": "x", "range": [15, 3]}}}, "markers.gcs.range"),
        ({"markers": {"gcs": {"codes": ["x"]}}}, "measurements: needed"),
        ({"markers": {"map": {"derived": True}}}, "map sbp and dbp too"),
        ({"outcome": OUTCOME | {"horizon_days": 90}}, "`horizon_days` needs `days`"),
        ({"outcome": {"event_date": "x", "last_contact": "y"}}, "stays.time_zero: needed"),
        ({"analyses": ["index", "survival"]}, "`survival` needs `outcome.days`"),
        ({"markers": {"x": {"of": "lactat", "column": "x"}}}, "not in the catalogue. Did you mean 'lactate'"),
        ({"markers": {"gcs": {"of": "sofa", "column": "x"}}}, "a name in the catalogue"),
        ({"markers": {"x": {"of": "gcs"}}}, "give either `column` or `codes`"),
        ({"markers": {"gcs": {"column": "x", "take": "change"}}}, "needs `codes`"),
        ({"markers": {"gcs": {"codes": "g"}, "sofa": {"codes": "g"}}}, "for a second summary"),
        ({"markers": {"gcs": {"codes": "g"}, "x": {"of": "gcs", "range": [-5, 5]}}}, "about each reading"),
        ({"markers": {"sodium": {"codes": "na", "take": "change"}}}, "Give it `normal`, or a `direction`"),
        ({"markers": {"gcs": {"column": "x", "unit_spellings": {"1": "kg"}}}}, "'kg' is unknown"),
        ({"outcome": OUTCOME | {"at": "day_28"}}, "outcome.at: needs `stays.visit`"),
        ({"stays": {"visit": "e", "at": "a", "keep": {"e": "a"}}, "outcome": OUTCOME | {"at": "b"}}, "drops the rows"),
        ({"stays": {"visit": "e", "at": "a"}, "outcome": OUTCOME | {"at": ["a", "b"]}}, "lists some of these"),
        ({"cohort": [{"name": "A", "variable": "age", "at_least": 18}]}, "'age' is no marker, covariate"),
        ({"cohort": [{"name": "A", "variable": "gcs"}]}, "goes with `at_least`"),
        ({"cohort": [{"name": "A", "variable": "gcs", "in": ["low"]}]}, "`in` lists numbers"),
        ({"cohort": [{"name": "A", "first_stay": True}]}, "needs `stays.patient` and `stays.time_zero`"),
        ({"cohort": [{"name": "A", "model": "mine"}]}, "`model` needs `dbt`"),
        ({"cohort": [{"name": "A", "model": "x') }}"}]}, "cohort.0.model"),
        ({"subgroups": ["sex"]}, "'sex' is no covariate"),
    ],
)
def test_refusals(tmp_path, keys, said):
    with pytest.raises(InputError) as refusal:
        load_study(write_study(tmp_path, "id", **keys))
    assert said in str(refusal.value)
    assert "study.yml" in str(refusal.value)


def test_codes_keep_their_spelling(tmp_path):
    (tmp_path / "study.yml").write_text(
        "name: 2025\nstays: {path: s.csv}\nmarkers: {gcs: {column: on}}\n"
        "outcome: {column: died, positive: [yes, 010], negative: no}"
    )
    study = load_study(tmp_path / "study.yml")
    assert (study.outcome.positive, study.outcome.negative, study.markers["gcs"].column) == (
        ["yes", "010"],
        ["no"],
        "on",
    )


def test_survival_is_on_by_default_where_there_are_days(tmp_path):
    assert not load_study(write_study(tmp_path, "id")).runs("survival")
    assert load_study(write_study(tmp_path, "id", outcome=OUTCOME | {"days": "t"})).runs("survival")
