"""Does what the two pages on adding a scorer say, in one study, and then freezes it."""

import json
import runpy
import shutil
from ast import literal_eval
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from sepsimart import Warehouse
from sepsimart.dashboard.sections.pages import pages
from sepsimart.expectations.input_gate import INPUT_GATE
from sepsimart.expectations.result_gate import RESULT_GATE
from sepsimart.python_assets import scorers
from sepsimart.python_assets.display.release import whole_release
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.conformance import conformance_problems
from sepsimart.python_assets.scorers.frozen.inputs import input_table
from sepsimart.python_assets.scorers.registry import SCORERS, scorer_class
from sepsimart.python_assets.scorers.tables import loaded_tables
from sepsimart.python_assets.study_file import load_study
from sepsimart.python_assets.warehouse.connection import open_warehouse
from tests.dashboard.releases import page, stay_page, words
from tests.frozen.hospital import MARKERS, OUTCOME, VARIABLES, stays
from tests.scoring.test_conformance import cohort_from
from tests.support.commands import sepsimart
from tests.support.gates import run_check
from tests.support.pages import blocks, write_files
from tests.support.studies import reopened, write_study

pytestmark = pytest.mark.slow
ADDED = ["abnormal_markers", "boosted_trees", "ridge", "unit_weights"]
STAYS = stays(300, seed=6)
STAYS.loc[0, list(MARKERS)] = np.nan
STAYS.loc[1, "died"] = np.nan


@pytest.fixture(scope="module", autouse=True)
def registered(tmp_path_factory):
    """The page's file and line, without touching the project's own files."""
    folder = tmp_path_factory.mktemp("project")
    write_files("how-to/add-a-scorer.md", folder)
    [(recipe, place)] = literal_eval("{" + blocks("how-to/add-a-scorer.md", "python")[1] + "}").items()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scorers, "__path__", [*scorers.__path__, str(folder / "python_assets" / "scorers")])
        patch.setitem(SCORERS, recipe, place)
        yield


def write_own_scorers(folder):
    # A marker outside the catalogue too, for the notebook.
    markers = MARKERS | {"alertness": {"column": "gcs", "direction": "low_is_bad"}}
    keys = VARIABLES | {"markers": markers, "outcome": OUTCOME, "validation": {"bootstrap": 20, "folds": 3}}
    study = write_study(folder, STAYS.astype({"died": "Int64"}), analyses=["index"], **keys)
    write_files("how-to/own-scorer.md", folder)
    return study


@pytest.fixture(scope="module")
def out(run_once):
    return run_once("own-scorers", write_own_scorers)


def test_each_is_in_every_table_of_the_scorers(out):
    warehouse = Warehouse(out)
    [leaderboard] = blocks("how-to/own-scorer.md", "sql")
    assert (warehouse.sql(leaderboard).set_index("scorer").loc[ADDED, "auroc"] > 0.65).all()
    for query in (
        *(
            f"select scorer from {table}"
            for table in ("scorers", "scores", "explanations", "chance_tests", "sample_sizes")
        ),
        "select unnest([scorer_a, scorer_b]) as scorer from comparisons where 'bei' in (scorer_a, scorer_b)",
        "select name as scorer from training_distributions",
    ):
        assert set(ADDED) <= set(warehouse.sql(query)["scorer"]), query
    assert warehouse.sql("from scores where scorer = 'ridge'")["in_sample"].agg(["size", "sum"]).tolist() == [
        len(STAYS),
        len(warehouse.sql("from splits")),
    ]
    assert ".py" not in warehouse.sql("select settings from release").iloc[0, 0]


def test_an_estimator_gives_what_scikit_learn_gives_on_the_same_folds(out):
    rows = Warehouse(out).sql("from folds join predictions using (stay_id, fold) where scorer = 'ridge'")
    table = STAYS.assign(alertness=STAYS["gcs"]).set_index("id").loc[rows["stay_id"]].astype({"sex": "category"})
    ridge = runpy.run_path(str(out.parent / "input" / "classifiers.py"))["ridge"]()
    X, folds = table[[*MARKERS, "alertness", "age", "sex"]], PredefinedSplit(rows["fold"])
    expected = cross_val_predict(ridge, X, table["died"], cv=folds, method="predict_proba")[:, 1]
    assert len(rows) == len(Warehouse(out).sql("from folds"))
    assert rows["probability"].to_numpy() == pytest.approx(expected, abs=1e-9)


def test_the_result_gate_compares_any_scorer_that_says_it_is_in_sql(out, tmp_path, monkeypatch):
    monkeypatch.setattr(scorer_class("abnormal_markers"), "in_sql", True)
    with reopened(out.parent / "input" / "study.yml", out, tmp_path) as database:
        assert run_check(RESULT_GATE, "sql_index_equals_numpy", database).error is None
        database.connection.execute("update scores set risk_score = 0 where scorer = 'abnormal_markers'")
        assert run_check(RESULT_GATE, "sql_index_equals_numpy", database).error


def test_the_dashboard_shows_them(out):
    with open_warehouse(out / "warehouse.duckdb") as connection:
        release = whole_release(connection)
        text = "".join(words(page(release, title)) for title in pages())
        assert [name for name in ("Abnormal markers", "Unit weights", "ridge") if name not in text] == []
        assert "does not say which inputs" in words(stay_page(release, "ridge")[1])
        assert "Raising the risk most" in words(stay_page(release, "unit_weights")[1])


def test_both_classes_conform(out, tmp_path, monkeypatch):
    assert conformance_problems(scorer_class("abnormal_markers")(), cohort_from(stays(100, seed=0))) == []
    (tmp_path / "sepsimart-out").symlink_to(out)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(out.parent / "input")
    runpy.run_path(str(out.parent / "input" / "check.py"))


def test_the_notebook_example_takes_missing_values_and_a_marker_of_ones_own(out, monkeypatch):
    notebook = {}
    monkeypatch.setattr("sepsimart.run", lambda *_, **__: Warehouse(out))
    exec(blocks("energy-index.md", "python")[0], notebook)
    published = Warehouse(out).sql("from index_scores").set_index("stay_id")["bei"]
    assert notebook["scored"]["bei"].to_dict() == pytest.approx(published.to_dict(), abs=1e-9, nan_ok=True)
    assert notebook["aurocs"].mean() > 0.65


def test_those_with_plain_data_are_frozen_and_score_as_they_did(out, tmp_path):
    study = shutil.copytree(out.parent / "input", tmp_path / "input") / "study.yml"
    frozen = sepsimart("freeze", study.with_name("model.json"), "--out", out)
    assert "The scorer ridge is left out: it cannot turn into plain data." in frozen.out
    text = study.with_name("model.json").read_text()
    assert ".py" not in text
    assert "ridge" not in text
    entries = json.loads(text)["model"]["scorers"]
    assert {entry["scorer"] for entry in entries}.intersection(ADDED) == {"abnormal_markers", "unit_weights"}

    study.write_text(study.read_text() + "model: model.json\n")
    study.with_name("classifiers.py").write_text("raise SystemExit")
    finished = sepsimart("run", study, "--out", tmp_path / "out")
    assert "the model was frozen without this scorer" in " ".join(finished.out.split()), finished.err
    for table in ("scores", "explanations"):
        query = f"from {table} where scorer not in ('ridge', 'boosted_trees') order by all"
        pd.testing.assert_frame_equal(Warehouse(tmp_path / "out").sql(query), Warehouse(out).sql(query), atol=1e-9)

    # No learner of ours is in this model, so its covariates are there for the user's scorer alone.
    named = load_study(study)
    assert named.frozen.levels.keys() == {"age", "sex"}
    with reopened(study, out, tmp_path) as database:
        database.connection.execute("update covariate_values set level = 'other ' || level")
        cohort = database.cohort
        assert "none of the model's levels" in str(run_check(INPUT_GATE, "levels_match_training", database).error)
    elsewhere = replace(cohort, covariates=cohort.covariates[["age"]].assign(ward="east"))
    assert input_table(named, named.frozen, elsewhere).set_index("name")["note"]["sex"] == "not mapped"
    code, everyone = study.with_name("unit_weights.py"), np.ones(len(cohort), dtype=bool)
    # Its terms now show which covariates it lacks, and the baseline keeps its scores as they were.
    code.write_text(
        code.read_text() + "explain = UnitWeights.explain\n"
        "UnitWeights.risk_score = lambda self, state, stays: explain(self, state, stays).sum(axis=1, min_count=1)\n"
        "UnitWeights.explain = lambda self, state, stays: stays.covariates.isna().assign("
        "baseline=self.risk_score(state, stays) - stays.covariates.isna().sum(axis=1))\n"
    )
    parts = loaded_tables(named, elsewhere, everyone, everyone)
    terms = next(rows for table, rows in parts if table == "scorer_explanations" and "age" in set(rows["term"]))
    assert terms.groupby("term")["contribution"].min().drop("baseline").to_dict() == {"age": 0, "sex": 1}

    code.write_text(code.read_text().replace("min_count=1)", "min_count=1).clip(upper=3)"))
    with pytest.raises(InputError, match=r"unit_weights.py, line 7: the scorer 'unit_weights' no longer gives"):
        list(loaded_tables(named, cohort, everyone, everyone))

    # Without the study's word, the model's own scorer has no code to run.
    study.write_text(yaml.safe_dump(yaml.safe_load(study.read_text()) | {"scorers": {}}))
    unnamed, cohort = load_study(study), cohort_from(STAYS)
    assert not list(scorer_class("own").for_study(unnamed, cohort, print))
    assert (
        "only if `scorers` names"
        in input_table(unnamed, unnamed.frozen, cohort).set_index("name")["note"]["unit_weights"]
    )


def test_check_runs_no_code_and_a_run_tells_the_mistake(tmp_path):
    study = write_own_scorers(tmp_path)
    (tmp_path / "classifiers.py").write_text("from sklearn.svm import SVC\nboosted_trees = ridge = SVC\n")
    assert sepsimart("check", study, "--out", tmp_path / "out").status == 0
    finished = sepsimart("run", study, "--out", tmp_path / "out")
    assert finished.status == 2
    assert "classifiers.py, line 2: the scorer 'boosted_trees' failed to fit" in finished.err
