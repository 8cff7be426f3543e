"""What a saved model tells of its training patients. The holdout comes from the same population, and is the control."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from sepsimart import Warehouse
from sepsimart.python_assets.imputation.imputer import Imputer
from sepsimart.python_assets.imputation.mice import fit_mice
from sepsimart.python_assets.learners.dumps import rewrite_lightgbm, rewrite_xgboost
from sepsimart.python_assets.learners.model import ALGORITHMS
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.learners.trees import Branch
from sepsimart.python_assets.stats.quantiles import rounded_quantiles, split_points
from sepsimart.python_assets.study.models import Models
from tests.learners.admission import TINY, fit_models
from tests.support.cohorts import cohort_of, design_of
from tests.support.commands import sepsimart
from tests.support.scorers import validate_shaped
from tests.support.studies import write_study

MARKERS = list("abcdef")
EAGER = TINY | {
    "ebm": TINY["ebm"] | {"max_bins": 256, "interactions": 2},
    "xgboost": {"eta": 0.3, "max_depth": 5, "min_child_weight": 0, "nrounds": 20},
    "lightgbm": {"num_leaves": 16, "max_depth": 5, "learning_rate": 0.3, "min_data_in_leaf": 1, "nrounds": 20},
}
"""Learners that would gladly set one patient apart."""


def synthetic_stays(n_stays, decimals):
    rng = np.random.default_rng(0)
    illness = rng.normal(size=(n_stays, 1))
    values = np.exp(4 + 0.5 * illness + rng.normal(0, 0.3, (n_stays, len(MARKERS)))).round(decimals)
    markers = pd.DataFrame(values, columns=MARKERS).mask(rng.random(values.shape) < 0.1)
    return markers, (rng.random(n_stays) < expit(illness[:, 0] - 1)).astype(int)


def numbers_in(text):
    return np.unique(np.array(re.findall(r"\d+(?:\.\d+)?(?:[eE][-+]?\d+)?", text), dtype=float))


def membership_auroc(text, markers, is_training):
    """Guesses that a stay was in training by the share of its values that the text holds, in any precision."""
    numbers = numbers_in(text).clip(max=1e30).astype(np.float32)
    found = markers.astype(np.float32).isin(numbers).sum(axis=1) / markers.count(axis=1)
    return roc_auc_score(is_training, found)


def saved_text(cohort, design, grids=TINY):
    tables = fit_models(cohort, design, Models(**grids), 1)
    curves = validate_shaped(cohort, design).final.state.curves
    return "".join(table.to_csv() for table in (tables["model_parameters"], tables["model_imputers"], curves))


def test_a_membership_test_is_at_chance_and_is_not_with_measured_donors():
    markers, outcome = synthetic_stays(2000, decimals=2)
    cohort, is_training = cohort_of(markers, outcome), np.arange(2000) < 1000
    text = saved_text(cohort, design_of(cohort, folds=2, holdout=~is_training))
    assert membership_auroc(text, markers, is_training) == pytest.approx(0.5, abs=0.04)
    measured = fit_mice(markers[is_training], 1, keep_measured=True, n_imputations=1, n_iterations=2).imputers[0]
    assert membership_auroc(json.dumps(measured.to_data()), markers, is_training) > 0.95


def test_no_value_is_saved_even_of_a_patient_with_many_stays():
    markers, outcome = synthetic_stays(300, decimals=9)
    # The sickest patient has thirty equal stays.
    rows = np.r_[np.arange(300), np.full(29, markers.dropna().sum(axis=1).idxmax())]
    wards = np.where(rows == rows[-1], "own ward", np.where(rows % 2, "east", "west")).astype(object)
    cohort = cohort_of(markers.iloc[rows], outcome[rows], patients=rows, covariates={"ward": wards})
    text = saved_text(cohort, design_of(cohort, folds=2), EAGER)
    assert "own ward" not in text
    assert not np.isclose(numbers_in(text)[:, None], markers.stack().unique(), rtol=2e-7, atol=0).any()


@pytest.mark.parametrize(("keep_measured", "leaks"), [(False, False), (True, True)])
def test_a_training_stays_hidden_value_is_guessed_no_better_than_anothers(keep_measured, leaks):
    markers = synthetic_stays(3000, decimals=1)[0].dropna(ignore_index=True)
    mice = fit_mice(markers[:800], 1, keep_measured=keep_measured, n_imputations=1, n_iterations=1)
    imputer = Imputer.from_data(mice.imputers[0].to_data())
    guesses = {name: imputer.impute(markers.assign(**{name: np.nan}))[name] for name in MARKERS}
    is_right = pd.DataFrame(guesses) == markers
    advantage = is_right[:800].mean(axis=None) - is_right[800:].mean(axis=None)
    assert advantage > 0.02 if leaks else abs(advantage) < 0.003


def test_the_curves_knots_are_rounded_quantiles_and_they_score_the_holdout():
    markers, outcome = synthetic_stays(300, decimals=9)
    markers["rare"] = outcome * (np.cumsum(outcome) <= 9)
    cohort = cohort_of(markers, outcome)
    validated = validate_shaped(cohort, design_of(cohort, holdout=np.arange(300) >= 200))
    training = markers[:200][cohort.members("index")[:200]]
    for name, curve in validated.final.state.curves.groupby("marker"):
        assert (
            curve["value"].tolist()
            == rounded_quantiles(training[name].to_numpy(), training.index.to_numpy()).values.tolist()
        )
    assert validated.final.state.contributions(training).mean().tolist() == pytest.approx([0] * 7, abs=0.005)
    for _, fit, _ in validated.held_out:
        assert set(fit.curves["marker"]) == set(MARKERS)
    holdout = validated.predictions.query("validation == 'holdout'")
    assert holdout["risk_score"].tolist() == validated.final.state.log_odds(cohort.markers.loc[holdout.index]).tolist()


@pytest.fixture(scope="module")
def training():
    """Three stays to a patient."""
    markers, outcome = synthetic_stays(900, decimals=1)
    mice, rows = fit_mice(markers, 1, n_imputations=1, n_iterations=1), np.arange(900)
    return Training(
        Inputs.of(mice.completed(0), mice.variables), outcome.astype(float), rows // 3, rows % 2, np.ones(900)
    )


def fitted_and_coarsened(name, training, grids=EAGER):
    fitted = ALGORITHMS[name].fit(training, Models(**grids).grid(name).points()[-1], 1)
    points = {
        name: split_points(values, training.patients)
        for name, values in zip(MARKERS, training.inputs.codes.T, strict=True)
    }
    return fitted, ALGORITHMS[name].coarsen(fitted, training, points), list(points.values())


def leaves_of(name, parameters, training):
    """By the library's own routing: a column per tree."""
    booster, matrix = ALGORITHMS[name]._load(parameters["trees"]), training.inputs.matrix()
    if name == "xgboost":
        import xgboost

        matrix = xgboost.DMatrix(matrix)
    return booster.predict(matrix, pred_leaf=True)


@pytest.mark.parametrize(("name", "rewrite"), [("xgboost", rewrite_xgboost), ("lightgbm", rewrite_lightgbm)])
def test_each_leaf_holds_ten_patients_and_each_cut_is_a_split_point(name, rewrite, training):
    fitted, saved, points = fitted_and_coarsened(name, training)
    fewest = [
        min(pd.Series(training.patients).groupby(leaves).nunique().min() for leaves in leaves_of(name, fit, training).T)
        for fit in (fitted, saved)
    ]
    assert fewest[0] < 10 <= fewest[1]

    def check(tree):
        if isinstance(tree, Branch):
            assert np.isclose(tree.cut, points[tree.column], rtol=1e-6).any()
            check(tree.left), check(tree.right)
        return tree

    rewrite(saved["trees"], check)
    sizes = numbers_in(
        " ".join(re.findall(r'(?:sum_hessian":\[|leaf_count=|internal_count=)([^\]\n]*)', saved["trees"]))
    )
    assert sizes.min() >= 10
    assert not (sizes % 5).any()


@pytest.mark.parametrize("name", ["ebm", "xgboost", "lightgbm"])
def test_a_coarsened_fit_scores_nearly_as_before_and_its_explanations_add_up(name, training):
    fitted, saved, _ = fitted_and_coarsened(name, training, TINY)
    before, after = (ALGORITHMS[name].log_odds(fit, training.inputs) for fit in (fitted, saved))
    assert np.corrcoef(before, after)[0, 1] > 0.98
    assert after.mean() == pytest.approx(before.mean(), abs=0.02)
    baseline, contributions = ALGORITHMS[name].explain(saved, training.inputs)
    assert baseline + contributions.sum(axis=1) == pytest.approx(after, abs=1e-9)
    assert baseline == pytest.approx(after.mean(), abs=0.02)


@pytest.mark.parametrize(("name", "option"), [("xgboost", "min_child_weight"), ("lightgbm", "min_data_in_leaf")])
def test_trees_without_a_split_are_saved_too(name, option, training):
    fitted, saved, _ = fitted_and_coarsened(name, training, TINY | {name: TINY[name] | {option: 1000}})
    log_odds = ALGORITHMS[name].log_odds(fitted, training.inputs)
    assert ALGORITHMS[name].log_odds(saved, training.inputs).tolist() == log_odds.tolist()
    assert ALGORITHMS[name].explain(saved, training.inputs)[0] == pytest.approx(log_odds[0], abs=1e-6)


def test_each_bin_of_the_ebm_holds_ten_patients(training):
    _, saved, points = fitted_and_coarsened("ebm", training)
    assert [len(term["predictors"]) for term in saved["terms"]] == [1] * 6 + [2] * 2
    for term in saved["terms"]:
        assert np.shape(term["scores"]) == tuple(len(cuts) + 1 for cuts in term["cuts"])
        for position, cuts in zip(term["predictors"], term["cuts"], strict=True):
            bins = np.searchsorted(cuts, training.inputs.codes[:, position], side="right")
            assert pd.Series(training.patients).groupby(bins).nunique().min() >= 10
            assert np.isin(cuts, points[position]).all()


@pytest.mark.slow
def test_a_membership_test_on_the_whole_model_file_is_at_chance(tmp_path):
    markers, outcome = synthetic_stays(2000, decimals=2)
    stays = markers.assign(id=[f"synthetic-{row:04d}" for row in markers.index], died=outcome)
    mapped = {name: {"column": name, "unit": "U/L", "direction": "high_is_bad"} for name in MARKERS}
    study = write_study(
        tmp_path, stays, markers=mapped, analyses=["index", "models"], models=TINY, validation={"holdout": 0.5}
    )
    assert sepsimart("run", study, "--out", tmp_path / "out").status == 0
    assert sepsimart("freeze", tmp_path / "model.json", "--out", tmp_path / "out").status == 0
    trained_on = Warehouse(tmp_path / "out").sql("select stay_id from splits where side = 'training'")["stay_id"]
    area = membership_auroc((tmp_path / "model.json").read_text(), markers, stays["id"].isin(trained_on))
    assert area == pytest.approx(0.5, abs=0.04)
