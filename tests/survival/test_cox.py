"""The R lines use the data frame `d` of tests/support/survival.py, and the survival package."""

from dataclasses import replace

import numpy as np
import pytest

from sepsimart.python_assets.analyses.survival import cox
from sepsimart.python_assets.analyses.survival.follow_up import followed
from tests.support.cohorts import cohort_of
from tests.support.survival import AGE, DAYS, DIED, LACTATE, ROW, WARD, followed_cohort

pytestmark = pytest.mark.filterwarnings("error")


def regress(stays, model="all_stays"):
    tables = cox.cox_regression(*stays, seed=1)
    terms = tables["cox_terms"]
    terms = terms[terms["model"] == model].set_index("term") if len(terms) else terms
    return tables["cox_models"].set_index("model").loc[model], terms


# f <- coxph(Surv(days, died) ~ lactate + age + ward, d, eps = 1e-11)
# coef(f); sqrt(diag(vcov(f))); f$concordance; cox.zph(f, terms = FALSE)
def test_cox_regression_matches_r():
    model, terms = regress(followed_cohort())
    expected = [
        [0.4245343225, 0.01259225814, 0.07754946319, -0.2215380021],
        [0.08936615552, 0.009135311967, 0.294081294, 0.3194682313],
        [0.07988538282, 0.6533730282, 0.5680596519, 0.889579084],
    ]
    np.testing.assert_allclose(terms[["coefficient", "std_error", "proportional_hazards_p"]].T, expected, atol=1e-8)
    assert model[["concordance", "proportional_hazards_p"]].tolist() == pytest.approx([0.6657189277, 0.3990702544])
    assert model[["penalizer", "imputations"]].tolist() == [0, 0]
    assert terms["unit"].tolist() == ["per 1 mmol/L", "per 1 unit", "against a", "against a"]
    assert terms.loc["age", "hazard_ratio_per_sd"] == pytest.approx(np.exp(0.01259225814 * AGE.std(ddof=1)))


# sqrt(diag(vcov(update(f, cluster = patient))))
def test_repeated_patients_get_a_clustered_variance():
    model, terms = regress(followed_cohort(repeats=True))
    assert model["variance_method"] == "clustered_by_patient"
    assert terms["std_error"].tolist() == pytest.approx([0.07216515011, 0.008678166983, 0.2390312359, 0.3339638339])


# coxph(Surv(days, died & days <= 12) ~ ridge(lactate, age, ward == "b", ward == "c", theta = 0.1 * 120), d)
def test_few_events_per_term_bring_the_penalty():
    model, terms = regress(followed_cohort(horizon=12))
    assert model[["n_events", "penalizer"]].tolist() == [15, 0.1]
    assert terms["coefficient"].tolist() == pytest.approx([0.1680126658, 0.00747094228, 0.0154105894, -0.1502531066])
    assert terms["std_error"].tolist() == pytest.approx([0.1268644117, 0.01411601458, 0.4462201537, 0.460589331])


def test_one_readmission_does_not_narrow_penalised_intervals():
    cohort, follow_up = followed_cohort(horizon=12)
    model, readmitted = regress((cohort, replace(follow_up, patients=np.maximum(follow_up.patients, 1))))
    assert model[["penalizer", "variance_method"]].tolist() == [0.1, "clustered_by_patient"]
    np.testing.assert_allclose(readmitted["std_error"], regress((cohort, follow_up))[1]["std_error"], rtol=0.15)


@pytest.mark.parametrize(
    "rare", [np.where(ROW == 11, "rare", "usual").astype(object), np.where(ROW == 11, 1e4, ROW % 7)]
)
def test_one_readmission_does_not_make_a_term_that_rests_on_one_stay_certain(rare):
    cohort, follow_up = followed_cohort(covariates={"zone": rare})
    readmitted = regress((cohort, replace(follow_up, patients=np.maximum(follow_up.patients, 1))))[1].iloc[-1]
    alone = regress((cohort, follow_up))[1].iloc[-1]
    assert readmitted["std_error"] == pytest.approx(alone["std_error"])
    assert readmitted["proportional_hazards_p"] >= alone["proportional_hazards_p"] - 1e-9


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (np.full(120, 0.1), "constant"),
        (np.full(120, np.nan), "never observed"),
        (np.where(ROW < 4, ROW, np.nan), "too few to impute"),
        (2 * AGE - LACTATE, "determine it"),
        (-DAYS, "separates"),
        ((ROW % 10 == 0).astype(float), "separates"),
        (ROW.astype(str).astype(object), "more than 31 levels"),
    ],
)
def test_a_term_that_cannot_be_estimated_is_dropped_and_leaves_the_rest_alone(values, reason):
    terms = regress(followed_cohort(covariates={"odd": values}))[1]
    assert reason in terms.loc["odd", "note"]
    assert np.isnan(terms.loc["odd", "hazard_ratio"])
    assert terms.loc["lactate", "coefficient"] == pytest.approx(0.4245343225)


def test_terms_that_separate_only_together_lose_one():
    terms = regress(followed_cohort(covariates={"odd": AGE + 20 * (ROW % 10 == 0)}))[1]
    assert terms["note"].dropna().str.contains("separates").tolist() == [True]
    assert terms["std_error"].max() < 1


def test_a_level_without_events_joins_the_reference():
    terms = regress(followed_cohort(covariates={"ward": np.where(ROW % 10 == 0, "quiet", WARD)}))[1]
    assert "separates" in terms.loc["ward=quiet", "note"]
    assert terms.loc["ward=b", "unit"] == "against a or quiet"


def test_a_two_sided_marker_is_its_distance_from_normal():
    sodium = np.where(ROW % 2, 145 + LACTATE, 135 - LACTATE)
    terms = regress(followed_cohort(markers={"lactate": np.nan, "sodium": sodium}))[1]
    assert terms.loc["sodium", "coefficient"] == pytest.approx(0.4245343225)
    assert terms.loc["sodium", "unit"] == "per 1 mmol/L outside 135 to 145"


def test_a_very_skewed_marker_is_estimated():
    terms = regress(followed_cohort(markers={"il6": np.where(ROW == 1, 1e6, ROW % 7)}))[1]
    assert terms["note"].isna().all()


@pytest.mark.parametrize("days", [np.where(DIED & (ROW < 9), 1, 70), np.full(120, np.nan)])
def test_too_few_events_give_no_model(days):
    model, terms = regress(followed_cohort(days=days))
    assert (model["note"], len(terms)) == ("not fitted: fewer than 10 patients with an event", 0)


def test_events_on_a_single_day_give_no_test_of_proportional_hazards():
    model, terms = regress(followed_cohort(days=np.where(ROW % 3, 70, 7)))
    assert terms["coefficient"].notna().all()
    assert terms["proportional_hazards_p"].isna().all()
    assert "proportional hazards" in model["note"]


def test_a_cohort_in_which_nobody_outlasts_an_event_gives_no_model():
    model = regress(followed_cohort(days=np.full(120, 7), died=np.ones(120)))[0]
    assert model["note"] == "not fitted: no stay outlasted an event"


def test_a_tiny_unit_keeps_its_ratio_per_standard_deviation():
    term = regress(followed_cohort(markers={"lactate": LACTATE / 1e6}))[1].loc["lactate"]
    assert np.isnan(term["hazard_ratio"])
    assert "too extreme" in term["note"]
    assert term["hazard_ratio_per_sd"] == pytest.approx(np.exp(0.4245343225 * LACTATE.std(ddof=1)))


def test_copies_of_a_patient_add_no_evidence():
    cohort, follow_up = followed_cohort(days=DAYS + ROW / 1000, repeats=True)
    twice = np.tile(ROW - 1, 2)
    doubled = cohort_of({"lactate": LACTATE[twice]}, DIED[twice], covariates={"age": AGE[twice], "ward": WARD[twice]})
    once, copied = regress((cohort, follow_up))[1], regress((doubled, follow_up.take(twice)))[1]
    columns = ["std_error", "proportional_hazards_p"]
    np.testing.assert_allclose(copied[columns], once[columns], rtol=0.1)


def test_without_terms_there_is_no_model():
    model, terms = regress(followed(cohort_of({"lactate": np.ones(120)}, DIED, days=DAYS), 60))
    assert (model["note"], terms["note"].tolist()) == ("not fitted: every term was dropped", ["dropped: constant"])


def test_imputation_keeps_the_hazard_ratio_and_widens_its_interval():
    rng = np.random.default_rng(0)
    lactate, urea = rng.normal(5, 1, (2, 600))
    days = np.ceil(rng.exponential(40 * np.exp(5 - lactate)))
    whole = regress(followed(cohort_of({"lactate": lactate, "urea": urea}, np.ones(600), days=days), 30))[1]
    gappy = {
        "lactate": np.where(np.arange(600) % 2, lactate, np.nan),
        "urea": np.where(np.arange(600) % 2, np.nan, urea),
    }
    tables = cox.cox_regression(*followed(cohort_of(gappy, np.ones(600), days=days), 30), seed=1)
    assert tables["cox_models"]["n_stays"].tolist() == [600, 0]
    pooled = tables["cox_terms"].set_index("term").loc["lactate"]
    assert pooled["coefficient"] == pytest.approx(whole.loc["lactate", "coefficient"], abs=0.2)
    assert pooled["std_error"] > 1.1 * whole.loc["lactate", "std_error"]


def test_a_large_cohort_is_sampled_by_patient(monkeypatch):
    monkeypatch.setattr(cox, "MAX_STAYS", 80)
    model = regress(followed_cohort(repeats=True))[0]
    assert model["is_sampled"]
    assert 78 <= model["n_stays"] <= 80
    assert model["n_stays"] >= 2 * model["n_patients"]
