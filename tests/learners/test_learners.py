import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from pydantic import ValidationError
from sklearn.metrics import log_loss, roc_auc_score, roc_curve

from sepsimart.python_assets.arrays import silent
from sepsimart.python_assets.imputation.variable import Variable
from sepsimart.python_assets.learners.ebm import fit_machine
from sepsimart.python_assets.learners.model import ALGORITHMS
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.learners.trees import branches
from sepsimart.python_assets.learners.tuning import Search, cross_validate
from sepsimart.python_assets.study.models import Models
from tests.learners.admission import TINY, stays_with_wards
from tests.support.tuning import tuned_on_folds


@pytest.fixture(scope="module")
def training():
    stays = stays_with_wards(400).dropna()
    variables = [Variable.learn(stays[name]) for name in ("age", "ward", "spo2", "nlr")]
    rows = np.arange(len(stays))
    return Training(
        Inputs.of(stays, variables), stays["sepsis_3"].to_numpy(float), rows, rows % 3 + 1, np.ones(len(rows))
    )


@pytest.mark.parametrize("name", ALGORITHMS)
def test_parameters_survive_json_and_explanations_add_up(name, training):
    learner = ALGORITHMS[name]
    parameters = learner.fit(training, Models(**TINY).grid(name).points()[-1], 1)
    restored = json.loads(json.dumps(parameters, allow_nan=False))
    baseline, contributions = learner.explain(restored, training.inputs)
    log_odds = learner.log_odds(parameters, training.inputs)
    assert contributions.shape == (len(log_odds), 4)
    assert np.abs(baseline + contributions.sum(axis=1) - log_odds).max() < 1e-12
    assert roc_auc_score(training.outcome, log_odds) > 0.75
    in_ward_c = training.inputs.codes[:, 1] == training.inputs.variables[1].levels.index("c")
    assert contributions[in_ward_c, 1].min() > 0 > contributions[~in_ward_c, 1].mean()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("interactions", [0, 6])
def test_the_restored_ebm_equals_interpret(interactions, training):
    setting = Models(**TINY).ebm.points()[0] | {"interactions": interactions}
    # Fitted without one level, and scored on values that lie exactly on its cuts.
    fitted_on = training.take(training.inputs.codes[:, 1] != 1)
    parameters, machine = ALGORITHMS["ebm"].fit(fitted_on, setting, 1), fit_machine(fitted_on, setting, 1)
    codes, cuts = training.inputs.codes.copy(), parameters["terms"][0]["cuts"][0]
    codes[: len(cuts), 0] = cuts
    restored = ALGORITHMS["ebm"].log_odds(parameters, Inputs(training.inputs.variables, codes))
    assert len(parameters["terms"]) == 4 + interactions
    assert restored == pytest.approx(machine.decision_function(codes), abs=1e-12)


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("logistic", {"l1_ratio": [0, 1]}),
        ("xgboost", {"max_depth": [2, 3], "min_child_weight": [1, 3]}),
        ("lightgbm", {"num_leaves": [3, 7], "min_data_in_leaf": [5, 30]}),
    ],
)
def test_sharing_work_across_a_grid_gives_what_separate_fits_do(name, more, training):
    learner, settings = ALGORITHMS[name], Models(**{name: TINY[name] | more}).grid(name).points()
    [shared] = cross_validate([Search(learner, settings)], training, 1, silent)
    assert len(np.unique(shared, axis=0)) == len(settings)
    for setting, log_odds in zip(settings, shared, strict=True):
        for rows in training.held_out():
            alone = learner.log_odds(learner.fit(training.take(~rows), setting, 1), training.inputs.take(rows))
            assert log_odds[rows] == pytest.approx(alone, abs=1e-5 if name == "logistic" else 1e-12)


def test_a_fit_that_finds_no_split_serves_every_number_of_trees(training):
    settings = Models(lightgbm=TINY["lightgbm"] | {"min_data_in_leaf": 1000}).lightgbm.points()
    few, many = ALGORITHMS["lightgbm"].trial(training, training.inputs, 1)(settings)
    assert 1 / (1 + np.exp(-np.array([few, many]))) == pytest.approx(training.outcome.mean())


@pytest.mark.parametrize(
    ("name", "deep"),
    [
        ("xgboost", {"max_depth": 16, "min_child_weight": 0}),
        ("lightgbm", {"max_depth": 16, "num_leaves": 200, "min_data_in_leaf": 1}),
    ],
)
def test_explanations_are_the_boosters_own_treeshap(name, deep):
    rng, rows = np.random.default_rng(0), np.arange(1500)
    inputs = Inputs(tuple(map(Variable, "abc")), rng.uniform(1, 8, (len(rows), 3)).round(2))
    training = Training(inputs, rng.integers(2, size=len(rows)).astype(float), rows, rows, np.ones(len(rows)))
    learner, setting = ALGORITHMS[name], Models(**TINY).grid(name).points()[0]
    # Shallow trees, in which many stays go alike, and trees with more cuts than an integer has bits.
    for options in (setting, setting | deep):
        fit = learner.fit(training, options, 1)
        booster = learner._load(fit["trees"])
        cuts = [branch.cut for branch in branches(learner._trees(booster)[0])]
        on_cuts = np.concatenate([cuts, *(np.nextafter(cuts, end) for end in (-9, 9)), np.add(cuts, 3e-7)])
        codes = np.vstack([inputs.codes[:300], np.repeat(on_cuts[:, None], 3, axis=1)])
        baseline, contributions = learner.explain(fit, Inputs(inputs.variables, codes))
        expected = learner._shap(booster, codes)
        np.testing.assert_allclose(contributions, expected[:, :-1], rtol=0, atol=1e-5)
        assert baseline == pytest.approx(expected[:, -1])
    assert len(cuts) > 64


@pytest.mark.parametrize(("name", "key"), [("xgboost", "subsample"), ("lightgbm", "bagging_fraction")])
def test_sampling_the_stays_takes_effect(name, key, training):
    learner, setting = ALGORITHMS[name], Models(**TINY).grid(name).points()[0]
    fits = [learner.fit(training, setting | {key: share}, 1) for share in (0.5, 1.0)]
    assert not np.array_equal(*(learner.log_odds(fit, training.inputs) for fit in fits))


def test_tuning_and_the_threshold_use_out_of_fold_scores(training):
    learner, settings = ALGORITHMS["xgboost"], Models(**TINY).xgboost.points()
    tuned = tuned_on_folds(learner, settings, training)
    chosen = tuned.grid.query("is_chosen").iloc[0]
    log_odds, losses, areas = np.empty(len(training.outcome)), [], []
    for rows in training.held_out():
        fit = learner.fit(training.take(~rows), json.loads(chosen["settings"]), 1)
        log_odds[rows] = learner.log_odds(fit, training.inputs.take(rows))
        losses.append(log_loss(training.outcome[rows], 1 / (1 + np.exp(-log_odds[rows]))))
        areas.append(roc_auc_score(training.outcome[rows], log_odds[rows]))
    assert chosen["mean_log_loss"] == pytest.approx(np.mean(losses)) == tuned.grid["mean_log_loss"].min()
    assert [chosen["mean_auroc"], chosen["sd_auroc"]] == pytest.approx([np.mean(areas), np.std(areas, ddof=1)])
    false_alarms, hits, _ = roc_curve(training.outcome, log_odds)
    alert, is_event = log_odds > tuned.threshold, training.outcome == 1
    assert alert[is_event].mean() - alert[~is_event].mean() == pytest.approx((hits - false_alarms).max())


def test_tuning_on_auroc_can_choose_a_penalty_that_log_loss_refuses(training):
    # The first keeps one predictor at nearly full size; the second ranks by all, with tiny coefficients.
    settings = [{"l1_ratio": 1.0, "penalty": 0.12}, {"l1_ratio": 0.0, "penalty": 50.0}]
    grids = [tuned_on_folds(ALGORITHMS["logistic"], settings, training, on).grid for on in ("log_loss", "auroc")]
    assert [grid["is_chosen"].tolist() for grid in grids] == [[True, False], [False, True]]


@pytest.mark.parametrize(
    ("name", "choice"),
    [
        ("logistic", [0, 6.723]),
        ("ebm", [64, 0.01, 500, 0, 8]),
        ("xgboost", [0.05, 2, 0.8, 0.8, 1, 100]),
        ("lightgbm", [7, 0.01, 3, 20, 1.0, 0.8, 300]),
    ],
)
def test_each_default_grid_holds_the_papers_choice(name, choice):
    assert choice in [list(setting.values()) for setting in Models().grid(name).points()]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"xgboost": {"max_dept": 3}}, "Did you mean 'max_depth'"),
        ({"xgboost": {"eta": []}}, "give `eta` at least one value"),
        ({"logistic": {"penalty": 0}}, "greater than 0"),
        ({"lightgbm": {"nrounds": list(range(1, 200))}}, "3,184 combinations"),
        ({"learners": []}, "at least 1"),
    ],
)
def test_a_bad_grid_is_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        Models(**settings)


def test_the_docs_show_the_default_settings():
    page = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    shown = Models(**yaml.safe_load(page.split("```yaml")[1].split("```")[0])["models"])
    panel = ["crp", "lactate", "nlr", "procalcitonin"]
    assert shown.biomarkers(panel) == Models().biomarkers(panel)
    assert shown.model_copy(update={"biomarker_only": None, "biomarker_added": None}) == Models()


def test_learners_that_are_searched_together_give_what_each_gives_alone(training):
    searches = [Search(learner, Models(**TINY).grid(name).points()) for name, learner in ALGORITHMS.items()]
    for search, together in zip(searches, cross_validate(searches, training, 1, silent), strict=True):
        assert np.array_equal(together, cross_validate([search], training, 1, silent)[0])
