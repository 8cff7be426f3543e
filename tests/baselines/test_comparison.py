from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sepsimart.python_assets.scorers.baselines import scorer
from sepsimart.python_assets.study.baselines import Baselines
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.support.cohorts import cohort_of, design_of
from tests.support.scorers import own_tables

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning", "error::FutureWarning")

SETTINGS = Baselines(
    signatures={"two": ["urea", "lactate"]}, ablations={"ward": ["ward", "age"], "idle": ["crp"]}, trees=50
)
REFERENCE = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(tol=1e-10))


def compared(cohort, design, settings, seed):
    """Each table, under the last word of its name."""
    tables = own_tables(scorer.named_baselines(settings, tuple(cohort.markers), seed), cohort, design)
    return SimpleNamespace(**{name.partition("_")[2]: rows for name, rows in tables.items()})


def synthetic(n=120):
    rng = np.random.default_rng(0)
    z, ward = rng.normal(size=(n, 3)), rng.choice(["a", "b", "c"], n).astype(object)
    outcome = rng.random(n) < expit(2 * z[:, 0] + 0.5 * z[:, 1] + 3 * (ward == "b") - 2)
    markers = pd.DataFrame(np.exp(1 + z / 2), columns=["lactate", "urea", "crp"])
    markers.loc[::6, "urea"], ward[::20] = np.nan, np.nan
    covariates = {"ward": ward, "age": rng.uniform(20, 90, n)}
    return cohort_of(markers, outcome, patients=np.arange(n) // 2, covariates=covariates)


@pytest.fixture(scope="module")
def cohort():
    return synthetic()


@pytest.fixture(scope="module")
def result(cohort):
    return compared(cohort, design_of(cohort), SETTINGS, seed=1)


def test_each_frame_has_its_tables_columns(result):
    for name, frame in vars(result).items():
        table = f"scorer_{name}" if name in ("descriptions", "predictions") else f"baseline_{name}"
        assert set(frame.columns) == set(declared_tables()[table].column_names)


def test_every_baseline_scores_every_stay_on_the_given_folds(result, cohort):
    names = ["logistic", "random_forest", "xgboost", "two", "idle", "ward"]
    assert result.descriptions["scorer"].tolist() == [f"baseline:{name}" for name in names]
    for _, rows in result.predictions.query("validation == 'cv'").groupby("scorer"):
        assert rows.sort_index()["fold"].tolist() == design_of(cohort).folds[0].tolist()
        assert rows["probability"].between(0, 1).all()


def test_a_signature_agrees_with_a_scikit_learn_pipeline(result, cohort):
    values, outcome = np.log10(cohort.markers[["lactate", "urea"]] + 1), cohort.outcome
    folds = cross_val_score(
        REFERENCE, values, outcome, cv=PredefinedSplit(design_of(cohort).folds[0]), scoring="roc_auc"
    )
    left_out = cross_val_predict(
        REFERENCE, values, outcome, groups=cohort.patients, cv=LeaveOneGroupOut(), method="decision_function"
    )
    row = result.models.set_index("name").loc["two"]
    assert (row["fold_auroc_mean"], row["fold_auroc_sd"]) == pytest.approx((folds.mean(), folds.std(ddof=1)))
    assert row["loo_auroc"] == pytest.approx(roc_auc_score(outcome, left_out))
    assert result.predictions.query("validation == 'loo'")["risk_score"].to_numpy() == pytest.approx(left_out, abs=1e-5)


def test_an_ablation_set_sees_its_covariates_and_nothing_else(result):
    areas = result.models.set_index("name")["fold_auroc_mean"]
    assert areas["idle"] < 0.6 < areas["ward"]
    assert result.inputs.query("scorer == 'baseline:ward'")[["variable", "n_missing"]].values.tolist() == [
        ["age", 0],
        ["ward", 6],
    ]


def test_shap_ranks_the_strongest_marker_first(result):
    assert result.importance.set_index("marker")["importance_rank"].idxmin() == "lactate"


def test_the_holdout_changes_no_fit(cohort):
    holdout = cohort.patients >= 45
    flipped = cohort_of(cohort.markers, np.where(holdout, 1 - cohort.outcome, cohort.outcome), patients=cohort.patients)
    design, settings = design_of(cohort, folds=2, holdout=holdout), Baselines(signatures={"s": "urea"}, trees=25)
    first, second = (compared(stays, design, settings, seed=1) for stays in (cohort, flipped))
    assert (first.predictions["validation"] == "holdout").sum() == 4 * holdout.sum()
    for name, frame in vars(first).items():
        pd.testing.assert_frame_equal(frame, vars(second)[name])


def test_a_large_cohort_is_sampled_and_says_so(cohort, monkeypatch):
    monkeypatch.setattr(scorer, "MAX_FITTED_STAYS", 60)
    monkeypatch.setattr(scorer, "MAX_LEAVE_ONE_OUT_STAYS", 100)
    monkeypatch.setattr(scorer, "MAX_SHAP_STAYS", 30)
    result = compared(cohort, design_of(cohort, folds=2), Baselines(signatures={"s": "urea"}, trees=25), 1)
    signature = result.models.iloc[-1]
    assert signature["note"] == "fitted on a seeded sample of the training patients; no leave-one-out above 100 stays"
    assert (signature["n_fitted"], signature["n_stays"]) == (60, 120)
    assert np.isnan(signature["loo_auroc"])
    assert result.predictions["risk_score"].count() == 4 * 120
    assert set(result.importance["n_stays"]) == {30}


def test_constant_unobserved_and_separating_inputs():
    outcome = np.arange(40) < 10
    covariates = {"empty": np.full(40, np.nan, dtype=object)}
    cohort = cohort_of({"constant": 0.1, "never": np.nan, "separating": outcome}, outcome, covariates=covariates)
    settings = Baselines(signatures={"blind": ["constant", "never"]}, ablations={"empty": "empty"}, trees=25)
    models = compared(cohort, design_of(cohort), settings, seed=1).models.set_index("name")
    assert models["fold_auroc_mean"].dropna().to_dict() == {"logistic": 1, "random_forest": 1, "xgboost": 1}
    assert models.loc[["blind", "empty"], "note"].str.startswith("not fitted").all()
    assert np.isnan(models.loc["blind", "loo_auroc"])


def test_a_fold_that_holds_every_event_is_left_unscored():
    cohort = cohort_of({"x": range(40)}, np.arange(40) < 10, patients=np.maximum(np.arange(40), 9))
    result = compared(cohort, design_of(cohort), Baselines(trees=25), seed=1)
    assert result.predictions.loc[range(10), "risk_score"].isna().all()
    assert result.models["fold_auroc_mean"].isna().all()
    assert result.models["note"].notna().all()
