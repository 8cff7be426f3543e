"""Censored follow-up with a competing event, from the file to each statistic. tests/support/scores.py has the data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.analyses.evaluation.censoring import weights_within
from sepsimart.python_assets.analyses.evaluation.evaluate import Evaluation
from sepsimart.python_assets.analyses.index.strata import outcome_by_quintile
from sepsimart.python_assets.analyses.index.taxonomy import tipping_test
from sepsimart.python_assets.analyses.survival.curves import aalen_johansen, log_rank
from sepsimart.python_assets.analyses.survival.follow_up import FollowUp, followed
from sepsimart.python_assets.stats.bootstrap import Draws
from sepsimart.python_assets.stats.delong import delong_test
from sepsimart.python_assets.stats.metrics import evaluate_samples
from tests.support.scores import CAUSE, DAYS, PATIENT, A, B, P, sample_of
from tests.support.studies import staged, write_study

HORIZON = 30.5
INCIDENCE = {7: 0.1042544072261, 30: 0.361578366958}  # timepoints(cmprsk::cuminc(d$days, d$cause), c(7, 30))


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    stays = pd.DataFrame({"id": 1000 + np.arange(len(A)), "cause": CAUSE, "days": DAYS, "gcs": 15})
    outcome = {"column": "cause", "positive": 1, "negative": 0, "competing": 2, "days": "days", "horizon_days": HORIZON}
    study = write_study(tmp_path_factory.mktemp("r"), stays, outcome=outcome, markers={"gcs": {"column": "gcs"}})
    with staged(study) as build:
        return build.cohort


@pytest.fixture(scope="module")
def sample(cohort):
    known = cohort.members("outcome_known")
    return sample_of(A[known], cohort.outcome[known], probability=P[known], weights=cohort.weights[known])


def test_the_weights_stand_for_every_stay(cohort):
    assert cohort.stays["outcome_status"].value_counts().to_dict() == {
        "no_event": 81,
        "event": 75,
        "censored": 57,
        "competing": 27,
    }
    assert np.nansum(cohort.weights) == pytest.approx(len(cohort))
    assert np.nansum(cohort.weights * cohort.outcome) / len(cohort) == pytest.approx(INCIDENCE[30])


def test_weights_within_groups_are_those_of_sql_and_stand_for_each_groups_stays(cohort):
    np.testing.assert_allclose(weights_within(cohort.stays, np.zeros(len(cohort))), cohort.weights)
    loses_many = (CAUSE == 0) | (PATIENT % 2 == 0)
    weights = weights_within(cohort.stays, loses_many)
    assert set(weights[~loses_many]) == {1}
    assert np.nansum(weights[loses_many]) == pytest.approx(loses_many.sum())


def test_a_site_that_loses_nobody_is_judged_without_weights(cohort):
    site = np.where((CAUSE == 0) | (PATIENT % 2 == 0), "loses many", "loses none").astype(object)
    rows = pd.DataFrame(
        {"position": cohort.stays.index, "repetition": 1, "risk_score": A, "probability": P, "alert": 1}
    )
    scorers = pd.DataFrame([{"scorer": "p", "kind": "comparator", "twin_of": None, "probability_source": "as_given"}])
    with_site = replace(cohort, covariates=pd.DataFrame({"site": site}))
    tables = Evaluation(with_site, scorers, {"p": ["cv"]}, lambda *_: rows, subgroups=["site"], n_draws=20).tables()
    [brier] = tables["subgroup_metrics"].query("level == 'loses none' and metric == 'brier'")["estimate"]
    assert brier == pytest.approx(((P - cohort.outcome) ** 2)[site == "loses none"].mean())


@pytest.mark.parametrize("is_bootstrapped", [True, False])
def test_metrics_agree_with_riskregression(sample, is_bootstrapped):
    draws = Draws(len(sample), 400, seed=0) if is_bootstrapped else None
    metrics = evaluate_samples([sample], draws, min_events=10, is_new_data=True)["metrics"].set_index("metric")
    # Score(list(p), Hist(days, cause) ~ 1, d, times = 30.5, cause = 1)
    assert metrics["estimate"][["auroc", "brier"]].tolist() == pytest.approx([0.770950858795, 0.183631312906], abs=1e-9)
    errors = (metrics["ci_high"] - metrics["ci_low"]) / 2 / 1.959964
    assert errors["auroc"] == pytest.approx(0.0348513326483, rel=0.1)
    # m <- glm(y ~ qlogis(p), quasibinomial, weights = w), with w from survfit of the censorings; sandwich::sandwich(m)
    calibration = ["calibration_intercept", "calibration_slope"]
    assert metrics["estimate"][calibration].tolist() == pytest.approx([0.19816217499, 1.37922659583])
    assert errors[calibration].tolist() == pytest.approx([0.201995739814, 0.255377231261])


def test_a_paired_test_agrees_with_riskregression(cohort):
    found = delong_test(A, B, cohort.outcome, weights=cohort.weights)
    assert found.auroc_difference == pytest.approx(0.109778325133, abs=1e-9)
    assert found.auroc_difference / found.z == pytest.approx(0.0438874106308, rel=0.03)


def test_a_whole_weight_counts_like_that_many_copies():
    copies, outcome = 1 + np.arange(len(A)) % 3, CAUSE == 1
    weighted, copied = (
        evaluate_samples([stays], None, min_events=10, is_new_data=True)
        for stays in (sample_of(A, outcome, weights=copies), sample_of(A.repeat(copies), outcome.repeat(copies)))
    )
    for table, columns in {
        "decision_curves": ["net_benefit", "net_benefit_treat_all"],
        "curve_points": ["sensitivity", "false_positive_rate", "ppv"],
    }.items():
        pd.testing.assert_frame_equal(weighted[table][columns], copied[table][columns])
    estimates = (tables["metrics"].query("not metric.str.startswith('hosmer')") for tables in (weighted, copied))
    np.testing.assert_allclose(*(rows["estimate"] for rows in estimates))
    assert weighted["metrics"]["n_stays"][0] == len(A)


def test_rates_by_group_average_to_the_incidence(sample):
    bins = evaluate_samples([sample], None, min_events=10, is_new_data=True)["calibration_bins"]
    quintiles = outcome_by_quintile(sample.risk, sample.outcome, sample.patients, sample.weight)
    for table in (bins, quintiles):
        stood_for = np.add.reduceat(sample.weight[sample.risk.argsort()], np.r_[0, table["n_stays"].cumsum()[:-1]])
        assert np.average(table["event_rate"], weights=stood_for) == pytest.approx(INCIDENCE[30])


def test_the_weighted_tipping_test_finds_a_real_difference_and_no_other(sample):
    def p_value(groups):
        return tipping_test(list(groups), sample.outcome, sample.patients, sample.weight, seed=0)["p_value"][0]

    assert p_value(np.where(sample.risk > 0, "high", "low")) < 0.001
    assert p_value(np.where(sample.position % 2, "odd", "even")) > 0.05


def test_cumulative_incidence_agrees_with_cmprsk(cohort):
    _, follow_up = followed(cohort, HORIZON)
    curve = aalen_johansen(follow_up, np.array([7.0, 30]))
    assert curve["cumulative_incidence"].tolist() == pytest.approx(list(INCIDENCE.values()), abs=1e-10)
    # summary(survfit(Surv(days, factor(cause)) ~ 1, d), times = c(7, 30))$std.err[, 2]
    survival = curve["survival"]
    errors = np.log(np.log(curve["ci_low"]) / np.log(survival)) / 1.959963985 * survival * -np.log(survival)
    assert errors.tolist() == pytest.approx([0.0201613076943, 0.0339326497649])
    assert curve[["n_events", "n_competing", "n_censored"]].iloc[-1].tolist() == [75, 27, 57]
    # survdiff(Surv(pmin(days, 30.5), cause == 1 & days < 30.5) ~ I(a > 0), d)
    assert log_rank([follow_up.take(A > 0), follow_up.take(A <= 0)])["chi_square"] == pytest.approx(30.0379842436)


def test_copies_of_a_patients_stays_do_not_narrow_the_incidence():
    once = FollowUp(DAYS, CAUSE == 1, PATIENT, CAUSE == 2)
    curves = (aalen_johansen(stays, np.array([7.0, 30])) for stays in (once, once.take(np.arange(720) % 240)))
    np.testing.assert_allclose(*(curve[["survival", "ci_low", "ci_high"]] for curve in curves))
