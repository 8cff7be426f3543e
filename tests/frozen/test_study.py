"""A study under a frozen model: what it inherits, and what it may not say."""

import pytest

from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.landing.digest import files_digest, study_digest
from sepsimart.python_assets.inputs.landing.study_tables import study_tables
from sepsimart.python_assets.scorers.comparators import FixedScorer
from sepsimart.python_assets.scorers.frozen.file import read_model, write_model
from sepsimart.python_assets.scorers.frozen.inputs import input_table
from sepsimart.python_assets.study_file import load_study
from tests.frozen.hospital import FORMAT_1, MARKERS, OUTCOME, frozen_study, stays
from tests.support.cohorts import cohort_of
from tests.support.gates import run_check
from tests.support.studies import staged

MODEL = read_model(FORMAT_1 / "model.json")
NEWS = {"column": "news", "direction": "high_is_bad"}
LONG = {"code": "code", "value": "value", "hours": "hours"}


def with_marker(name, **keys):
    return {"markers": MARKERS | {name: {"column": name} | keys}}


def test_the_models_panel_and_analyses_rule(tmp_path):
    markers = {"ferritin": {"column": "f"}, "ph": {"column": "ph"}}
    outcome = OUTCOME | {"horizon_days": None}
    study = load_study(frozen_study(tmp_path, markers=markers, covariates={"sex": {"column": "s"}}, outcome=outcome))
    assert [marker.name for marker in study.panel] == sorted(MARKERS)
    assert (study.marker("ferritin").unit, study.covariates["sex"].type) == ("ng/mL", "category")
    assert study.outcome.horizon_days == 28
    assert study.analyses_run == ["index", "survival", "models"]


@pytest.mark.parametrize(
    ("asked", "run"),
    [(["index", "robustness", "baselines"], ["index"]), (["survival"], ["index", "survival", "models"])],
)
def test_analyses_choose_among_the_models_scorers(tmp_path, asked, run):
    assert load_study(frozen_study(tmp_path, analyses=asked, validation={"holdout": 0.2})).analyses_run == run


def test_only_a_frozen_model_makes_the_outcome_optional(tmp_path):
    assert load_study(frozen_study(tmp_path, outcome=None)).analyses_run == ["index", "models"]
    with pytest.raises(InputError, match="outcome: this key is required"):
        load_study(frozen_study(tmp_path, outcome=None, model=None))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"outcome": OUTCOME | {"horizon_days": 90}}, "by day 28, not by day 90"),
        (with_marker("gcs", direction="high_is_bad"), "markers.gcs.direction: the model was fitted with low_is_bad"),
        (with_marker("gcs", range=[3, 14]), r"markers.gcs.range: the model was fitted with \[3.0, 15.0\]"),
        (with_marker("gcs", panel=False), "markers.gcs.panel"),
        (with_marker("sodium", normal=[130, 150]), "markers.sodium.normal"),
        (with_marker("ferritin", unit="pmol/L"), "the model has it in ng/mL"),
        ({"markers": {"ph": {"column": "ph"}}}, "none is in the model's panel"),
        ({"covariates": {"sex": {"column": "sex", "type": "number"}}}, "covariates.sex.type"),
        ({"markers": {"sbp": {"column": "sbp"}}, "covariates": {"gcs": {"column": "gcs"}}}, "has this as a marker"),
        (with_marker("age", direction="high_is_bad") | {"covariates": None}, "has this as a covariate"),
        ({"comparators": {"news": {"column": "news", "direction": "low_is_bad"}}}, "comparators.news.direction"),
        ({"comparators": {"news": NEWS | {"probability": True}}}, "comparators.news.probability"),
        ({"gates": {"confirmed_units": ["ureas"]}}, "Did you mean 'urea'"),
    ],
)
def test_a_contradiction_is_refused(tmp_path, keys, cause):
    with pytest.raises(InputError, match=cause):
        load_study(frozen_study(tmp_path, **keys))


def test_an_analysis_that_the_model_lacks_is_refused(tmp_path):
    scorers = [entry for entry in MODEL.scorers if entry.recipe != "learner"]
    write_model(MODEL.model_copy(update={"scorers": scorers, "covariates": {}}), tmp_path / "index.json")
    with pytest.raises(InputError, match="frozen without `models`"):
        load_study(frozen_study(tmp_path, model="index.json", analyses=["models"]))


def windowed_study(folder, **stated):
    markers = MODEL.markers | {"gcs": MODEL.markers["gcs"].model_copy(update={"take": "first"})}
    write_model(MODEL.model_copy(update={"window_hours": (0, 6), "markers": markers}), folder / "model.json")
    keys = {"model": "model.json", "markers": {"gcs": {"codes": ["GCS"]}}, "measurements": LONG | stated}
    return load_study(frozen_study(folder, None, "id\n", **keys))


@pytest.mark.parametrize(
    ("stated", "note"), [({}, None), ({"take": "last"}, "the last reading, where training took the first")]
)
def test_the_take_is_the_models_or_else_reported(tmp_path, stated, note):
    study = windowed_study(tmp_path, **stated)
    assert study.measurements.window_hours == (0, 6)
    assert input_table(study, study.frozen, cohort_of({"gcs": [15]}, [0]))["note"][0] == note


def test_the_window_must_be_the_models(tmp_path):
    with pytest.raises(InputError, match="from the readings of hours 0 to 6"):
        windowed_study(tmp_path, window_hours=[0, 48])
    from_columns = load_study(frozen_study(tmp_path, model="model.json"))
    assert study_tables(from_columns, [])["study_settings"]["window_to"].item() == 6


def test_a_horizon_is_refused_where_the_model_counted_every_event(tmp_path):
    origin = MODEL.origin.model_copy(update={"horizon_days": None})
    write_model(MODEL.model_copy(update={"origin": origin, "had_follow_up": False}), tmp_path / "model.json")
    assert load_study(frozen_study(tmp_path, model="model.json")).outcome.horizon_days == 28
    write_model(MODEL.model_copy(update={"origin": origin}), tmp_path / "model.json")
    with pytest.raises(InputError, match="fitted without a horizon"):
        load_study(frozen_study(tmp_path, model="model.json"))


def test_a_few_low_points_are_not_taken_for_probabilities(tmp_path):
    study = load_study(frozen_study(tmp_path, markers={"gcs": {"column": "gcs"}}))
    cohort = cohort_of({"gcs": [15, 14]}, [0, 1], comparators={"news": [0, 1]})
    assert not any(scorer.given_probability for scorer in FixedScorer.for_study(study, cohort, print))


def test_percentages_block_where_the_model_had_probabilities(tmp_path):
    news = MODEL.comparators["news"].model_copy(update={"probability": True})
    write_model(MODEL.model_copy(update={"comparators": {"news": news}}), tmp_path / "model.json")
    with staged(frozen_study(tmp_path, stays(30, seed=0), model="model.json")) as build:
        assert "divide percentages by 100" in str(run_check(INPUT_GATE, "values_are_usable", build).error)


def test_a_replaced_model_is_a_change_that_a_deployment_picks_up(tmp_path):
    write_model(MODEL, tmp_path / "model.json")
    study = load_study(frozen_study(tmp_path, model="model.json"))
    before = files_digest(study)
    write_model(MODEL.model_copy(update={"training_bins": []}), tmp_path / "model.json")
    assert files_digest(study) != before
    assert study_digest(load_study(study.file)) != study_digest(study)
