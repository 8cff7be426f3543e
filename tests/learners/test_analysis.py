import json

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression

from sepsimart.python_assets import threads
from sepsimart.python_assets.errors import GateError
from sepsimart.python_assets.inputs.synthetic.admission import admission_cohort
from sepsimart.python_assets.learners.importance import dependence, importance
from tests.learners.admission import LEARNERS, Analysis, as_cohort, stays_with_wards

pytestmark = pytest.mark.filterwarnings("error")
FEW = ["stay_id", "sepsis_3", "age", "ward", "spo2", "nlr", "lactate", "procalcitonin", "crp"]


@pytest.fixture(scope="module")
def analysis():
    stays = stays_with_wards()[FEW].assign(sodium=140.0, albumin=np.nan)
    stays.loc[[0, 499], [*FEW[4:], "sodium"]] = np.nan
    stays.loc[[1, 2, 3], "ward"] = "rare ward"
    stays.loc[498, "ward"] = "new ward"
    stays.loc[497, ["age", "albumin"]] = np.nan, 30
    stays.loc[496, "sepsis_3"] = np.nan
    return Analysis(stays)


@pytest.fixture(scope="module")
def scored(analysis):
    return analysis.score()


def test_neither_the_holdout_nor_the_number_of_threads_changes_the_fit(analysis, monkeypatch):
    monkeypatch.setattr(threads, "cpu_count", lambda: 1)
    stays = analysis.stays.copy()
    stays.loc[350:, FEW[4:]] *= 3
    stays.loc[350:, ["ward", "sodium", "albumin"]] = "rare ward", 150, 20
    stays.loc[350:, "sepsis_3"] = 1 - stays["sepsis_3"]
    for name, table in Analysis(stays).tables.items():
        assert_frame_equal(table, analysis.tables[name], check_exact=True, obj=name)


def test_a_stay_is_scored_and_explained_the_same_alone(analysis, scored):
    incomplete = analysis.stays[FEW].isna().sum(axis=1).between(1, 2)
    for row in [*np.flatnonzero(incomplete)[:3], 497, 498]:
        alone = analysis.score(analysis.cohort.take(np.array([row])))
        assert alone.scores["risk_score"].tolist() == scored.scores.loc[row, "risk_score"].tolist()
        assert_frame_equal(alone.explanations, scored.explanations.loc[row], check_exact=True)


def test_every_score_is_the_sum_of_its_explanation(scored):
    totals = scored.explanations.groupby(["scorer", "stay_id"])["contribution"].sum()
    scores = scored.scores.set_index(["scorer", "stay_id"]).sort_index()
    assert set(scores.index.unique("scorer")) == {*LEARNERS, "biomarker_only"}
    assert totals.index.equals(scores.index)
    assert (totals - scores["risk_score"]).abs().max() < 1e-12


def test_only_the_holdout_is_predicted_and_a_stay_without_markers_is_unscored(analysis, scored):
    for _, predictions in scored.predictions.groupby("scorer"):
        assert predictions.index.tolist() == [row for row in range(350, 500) if row != 496]
        assert predictions.index[predictions["risk_score"].isna()].tolist() == [499]
    scores = scored.scores.query("scorer == 'ebm'")
    assert scores.index.tolist() == list(range(1, 499))
    assert scores.index[scores["in_sample"]].tolist() == list(range(1, 350))
    assert set(analysis.tables["model_parameters"]["n_stays"]) == {349}


def test_an_unseen_level_and_a_newly_missing_predictor_are_imputed_and_marked(scored):
    terms = scored.explanations.query("scorer == 'xgboost'").set_index("term", append=True)
    assert terms.loc[(498, "ward"), "level"] in {"a", "b", "c"}
    assert terms.loc[[(498, "ward"), (1, "ward"), (497, "age")], "is_imputed"].all()
    assert not terms.loc[(497, "ward"), "is_imputed"]
    n_imputed = scored.scores.query("scorer == 'xgboost'")["n_imputed"]
    assert n_imputed.tolist() == terms["is_imputed"].groupby(level=0).sum().tolist()


def test_unusable_predictors_are_left_out_with_the_reason(analysis):
    predictors = analysis.tables["model_predictors"].set_index("predictor")
    assert predictors.loc["sodium", "note"] == "left out: constant in training"
    assert predictors.loc["albumin", "note"] == "left out: never observed in training"
    assert predictors.loc["ward", "note"].startswith("1 of its 4 levels")
    used = analysis.tables["model_parameters"].set_index("scorer")["predictors"].map(json.loads)
    assert all(used[name] == predictors.index[predictors["is_selected"]].tolist() for name in LEARNERS)
    assert used["biomarker_only"] == ["lactate", "nlr", "procalcitonin"]
    assert used["biomarker_extended"] == ["crp", "lactate", "nlr", "procalcitonin"]


def test_no_table_holds_an_id_or_a_rare_level(analysis):
    text = "".join(table.to_csv() for table in analysis.tables.values())
    assert "rare ward" not in text
    assert not any(stay_id in text for stay_id in analysis.cohort.stays["stay_id"])


def test_another_hospital_may_lack_a_predictor_or_have_no_scorable_stay(analysis):
    elsewhere = analysis.score(as_cohort(analysis.stays.drop(columns=["nlr", "ward"]).iloc[5:25]))
    assert elsewhere.explanations.query("term in ('nlr', 'ward')")["is_imputed"].agg(["all", "any"]).all()
    assert set(elsewhere.predictions["validation"]) == {"external"}
    nothing = analysis.score(analysis.cohort.take(np.array([499])))
    assert nothing.scores.empty
    assert nothing.predictions["risk_score"].isna().all()


def test_effect_curves_are_the_ebms_explanations(analysis, scored):
    effects, terms = analysis.tables["ebm_effects"], scored.explanations.query("scorer == 'ebm'")
    ages = terms.query("term == 'age'").merge(effects.query("predictor == 'age'"), how="cross")
    ages = ages[~(ages["value"] < ages["value_from"]) & ~(ages["value"] >= ages["value_below"])]
    wards = terms.query("term == 'ward'").merge(effects.query("predictor == 'ward'"), on="level")
    for matched in (ages, wards):
        assert len(matched) == 498
        assert matched["contribution_x"].equals(matched["contribution_y"])
    assert set(effects.groupby("predictor")["n_stays"].sum()) == {349}


def test_importance_and_dependence_by_hand():
    age = pd.DataFrame({"term": "age", "value": np.arange(40.0), "contribution": np.arange(40.0) - 20})
    sex = pd.DataFrame({"term": "sex", "level": ["f", "m"] * 20, "contribution": [-1.0, 3.0] * 20})
    baseline = pd.DataFrame({"term": "baseline", "contribution": [99.0] * 40})
    explanations = pd.concat([age, sex, baseline]).assign(scorer="ebm", is_imputed=False)
    ranked = importance(explanations)[["predictor", "importance", "importance_rank"]]
    assert ranked.to_numpy().tolist() == [["age", 10, 1], ["sex", 2, 2]]
    bands = dependence(explanations)
    assert bands["mean_contribution"].tolist() == [-10.5, 9.5, -1, 3]
    assert bands["contribution_p10"].tolist() == pytest.approx([-18.1, 1.9, -1, 3])
    assert bands["n_stays"].tolist() == [20] * 4


def test_a_lasso_that_keeps_nothing_hands_on_every_candidate():
    # Each value occurs once with each outcome, so nothing predicts it.
    stays = admission_cohort(60)[["stay_id", "age", "procalcitonin"]]
    analysis = Analysis(
        pd.concat([stays.assign(sepsis_3=outcome) for outcome in (0, 1)]).sort_index().reset_index(drop=True), 100
    )
    predictors = analysis.tables["model_predictors"]
    assert predictors["is_selected"].all()
    assert predictors["note"].str.startswith("the LASSO kept no predictor").all()
    assert set(analysis.score().scores["scorer"]) == set(LEARNERS)


def test_the_smallest_cohort_that_separates_perfectly_is_still_fitted():
    stays = pd.DataFrame(
        {"stay_id": "", "sepsis_3": [0, 1] * 12, "lactate": np.arange(24) % 2 * 30 + np.arange(24) + 1}
    )
    analysis = Analysis(stays, 20, biomarker_only=["lactate"])
    assert np.isfinite(analysis.score().scores["risk_score"]).all()
    assert analysis.tables["pooled_coefficients"]["note"].str.startswith("not estimable").all()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"sepsis_3": [1] * 3 + [0] * 97}, "3 of them with the event"), ({"nlr": 2.0}, "every marker is constant")],
)
def test_training_stays_that_cannot_be_fitted_block_the_run(change, message):
    with pytest.raises(GateError, match=message):
        Analysis(admission_cohort(100)[["stay_id", "sepsis_3", "age", "nlr"]].assign(**change), 80)


def test_each_sensitivity_analysis_gives_twins():
    stays = admission_cohort(400)[["stay_id", "sepsis_3", "age", "sex", "spo2", "heart_rate", "temperature"]]
    analysis = Analysis(stays, 200, learners="logistic", imputations=7, sensitivity=["all_predictors", "imputations"])
    models = analysis.tables["model_parameters"].set_index("scorer")
    variants = models[models["twin_of"] == "logistic"]
    representative = analysis.tables["model_imputations"].sort_values("distance")["imputation"].iloc[0]
    assert (
        models.loc["logistic", "imputation"] == variants.loc["logistic:all_predictors", "imputation"] == representative
    )
    assert len(json.loads(variants.loc["logistic:all_predictors", "predictors"])) == 5
    assert len(json.loads(models.loc["logistic", "predictors"])) < 5
    assert variants["imputation"].nunique() == variants["parameters"].nunique() == len(variants) == 6
    assert set(analysis.score().predictions["scorer"]) == set(models.index)


def test_a_large_cohort_is_fitted_on_a_recorded_sample():
    analysis = Analysis(admission_cohort(1600)[FEW[:3] + FEW[4:6]], 1500, learners="logistic", max_training_stays=500)
    assert analysis.tables["model_parameters"]["n_stays"].tolist() == [500]
    assert analysis.score().scores["in_sample"].sum() == 500


def test_the_synthetic_cohort_resembles_the_papers():
    stays = admission_cohort()
    assert_frame_equal(stays, admission_cohort())
    assert (len(stays), stays["sepsis_3"].sum(), stays.shape[1] - 2) == (1572, 560, 13)
    medians = stays.groupby("sepsis_3")[["age", "spo2", "nlr", "lactate"]].median().to_numpy()
    assert medians == pytest.approx(np.array([[67, 96, 8, 1.6], [77, 94, 13, 1.9]]), rel=0.1)
    assert stays[["resp_rate", "temperature", "age"]].isna().mean().tolist() == pytest.approx([0.12, 0.09, 0], abs=0.02)


@pytest.mark.slow
def test_with_the_default_grids_every_learner_is_calibrated_on_new_stays():
    analysis = Analysis(admission_cohort(21_100), 1100, grids={}, folds=5)
    predictions = analysis.score().predictions
    for name in LEARNERS:
        log_odds = predictions.loc[predictions["scorer"] == name, ["risk_score"]]
        slope = LogisticRegression(C=1e9).fit(log_odds, analysis.cohort.outcome[log_odds.index]).coef_[0, 0]
        assert len(log_odds) == 20_000
        assert 0.7 < slope < 1.4, name
