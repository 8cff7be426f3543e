"""The course score on synthetic cohorts in memory."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from sepsimart.python_assets.inputs.readings import Readings
from sepsimart.python_assets.scorers.course import fitting
from sepsimart.python_assets.scorers.course.fitting import Recipe
from sepsimart.python_assets.scorers.course.scorer import CourseScorer
from sepsimart.python_assets.scorers.course.summaries import summarise
from sepsimart.python_assets.scorers.shaped.scorer import ShapedIndex
from sepsimart.python_assets.scorers.validation import validate
from tests.support.cohorts import design_of
from tests.support.courses import WINDOW, course_cohort, course_stays

SCORER = CourseScorer(Recipe(WINDOW))
STAYS, READINGS = course_stays(600)
NEW_STAYS, NEW_READINGS = course_stays(8, seed=1)
NEW = course_cohort(NEW_STAYS, NEW_READINGS)


@pytest.fixture(scope="module")
def model():
    return SCORER.fit(course_cohort(STAYS, READINGS))


def by_hour(model, cohort, last=WINDOW[1]):
    """A row per stay and a column per hour."""
    positions, hours = np.indices((len(cohort), last)).reshape(2, -1)
    return model.log_odds(cohort.readings, positions, hours + 1).reshape(-1, last)


def test_the_summaries_by_hand():
    rows = pd.DataFrame({"position": 1, "hours": [4, -1.5, 1, 1, 6], "value": [5.0, 3, 9, 7, 100]})
    found = summarise(Readings([("urine", rows)], 2, -2), ["urine"], np.array([1, 1, 0]), np.array([6, 2, 6]), -2)
    weights = np.exp((np.array([-1.5, 1, 1, 4]) - 6) / 12)
    at_six = {"last": 5, "first": 3, "lowest": 3, "highest": 9, "first_hour": -1.5, "is_measured": 1}
    at_six |= {"readings_per_hour": 4 / 8, "total": 24 / 8, "recent": np.average([3, 7, 9, 5], weights=weights)}
    at_six["recent_total"] = weights @ [3, 7, 9, 5] / (12 * (1 - np.exp(-8 / 12)))
    summaries = pd.DataFrame(found["urine"])
    assert summaries.loc[0].to_dict() == pytest.approx(at_six)
    assert summaries.loc[1, "last"] == 9
    assert summaries.loc[2].dropna().to_dict() == {"readings_per_hour": 0, "is_measured": 0}


@given(hour=st.integers(1, 11), seed=st.integers(0, 1000))
def test_readings_from_an_hour_on_never_change_a_score_up_to_it(model, hour, seed):
    rng = np.random.default_rng(seed)
    is_late = NEW_READINGS["hours"] >= hour
    late = NEW_READINGS[is_late].sample(frac=rng.random(), random_state=seed)
    late = pd.concat(
        [late.assign(value=late["value"] * rng.uniform(0.5, 2, len(late))), NEW_READINGS.assign(hours=hour)]
    )
    before, after = (
        by_hour(model, NEW),
        by_hour(model, course_cohort(NEW_STAYS, pd.concat([NEW_READINGS[~is_late], late]))),
    )
    np.testing.assert_array_equal(before[:, :hour], after[:, :hour])
    assert (before[:, hour] != after[:, hour]).any()


def test_a_covariate_counts_only_once_it_is_read(model):
    age = Readings([("age", pd.DataFrame({"position": [0], "hours": [5.0], "value": [90.0]}))], 1, 0)
    terms = model.terms(age, np.array([0, 0]), np.array([5, 6]))
    assert terms["age"][0] == 0 != terms["age"][1]


def test_a_marker_moves_only_its_own_term_and_its_pairs(model):
    doubled = NEW_READINGS["value"].mask(NEW_READINGS["variable"] == "lactate", NEW_READINGS["value"] * 2)
    positions, hours = np.indices((len(NEW), 12)).reshape(2, -1)
    first, second = (
        model.terms(cohort.readings, positions, hours + 1)
        for cohort in (NEW, course_cohort(NEW_STAYS, NEW_READINGS.assign(value=doubled)))
    )
    assert set(first.columns[(first != second).any()]) == {term for term in first if "lactate" in term}
    np.testing.assert_allclose(first.sum(axis=1), by_hour(model, NEW).ravel(), atol=1e-12)


def test_later_hours_rank_better_and_every_hour_is_calibrated(model):
    stays, readings = course_stays(3000, seed=2)
    risks = by_hour(model, course_cohort(stays, readings))
    early, middle, late = (roc_auc_score(stays["outcome"], risks[:, hour - 1]) for hour in (1, 7, 12))
    assert early + 0.05 < middle < late
    assert late > 0.78
    np.testing.assert_allclose(expit(risks).mean(axis=0), STAYS["outcome"].mean(), atol=0.03)


def test_a_stay_without_readings_is_scored_near_the_event_rate(model):
    risks = model.log_odds(Readings([], 1, 0), np.array([0, 0]), np.array([1, 12]))
    np.testing.assert_allclose(expit(risks), STAYS["outcome"].mean(), atol=0.15)


@pytest.mark.parametrize("repeats", [1, 5])
def test_noise_scores_as_noise(repeats):
    cohort = course_cohort(*course_stays(300 * repeats, seed=3, signal=0, repeats=repeats))
    predictions = validate(SCORER, cohort, design_of(cohort, folds=2)).predictions.sort_index()
    assert roc_auc_score(cohort.outcome, predictions["risk_score"]) < 0.58
    assert np.mean((predictions["probability"] - cohort.outcome) ** 2) < 1.1 * cohort.outcome.var()


def test_a_small_cohort_stays_close_to_the_shaped_index():
    small, new = course_cohort(*course_stays(60, seed=4)), course_cohort(*course_stays(1000, seed=5))
    state = SCORER.fit(small)
    risk, shaped = SCORER.risk_score(state, new), ShapedIndex().risk_score(ShapedIndex().fit(small), new)
    assert np.corrcoef(risk, shaped)[0, 1] > 0.75
    assert roc_auc_score(new.outcome, risk) > roc_auc_score(new.outcome, shaped) - 0.01
    assert SCORER.n_parameters(state) < 6
    assert not any(fit.pairs for fit in state.fits)


def test_a_true_pair_is_found_and_named():
    stays, readings = course_stays(1000, seed=6)
    risk = np.where(stays["unit"] == "medical", 1, -1) * (stays["age"] - 65) / 7
    cohort = course_cohort(stays.assign(outcome=1.0 * (np.random.default_rng(0).random(1000) < expit(risk))), readings)
    terms = SCORER.explain(SCORER.refit(cohort), cohort)
    assert terms.std().idxmax() == "age × unit"
    assert np.corrcoef(terms.sum(axis=1), risk)[0, 1] > 0.9


def test_an_hour_is_fitted_on_the_stays_still_at_risk():
    """Half of the stays die in the fifth hour, so the risk before then is high, and after it is as it was."""
    is_early = STAYS.index % 2 == 0
    stays = STAYS.assign(
        outcome=STAYS["outcome"].mask(is_early),
        early_outcome=np.where(is_early, 1, np.nan),
        end_hours=np.where(is_early, 4.5, np.nan),
        last_hour=np.where(is_early, 4, 12),
        ending="event",
    )
    cohort = course_cohort(stays, READINGS)
    risks, rate = expit(by_hour(SCORER.fit(cohort), cohort)), stays["outcome"].mean()
    assert risks[:, 2].mean() == pytest.approx((1 + rate) / 2, abs=0.02)
    assert risks[~is_early, 11].mean() == pytest.approx(rate, abs=0.02)


def test_an_early_warning_learns_the_hazard_of_each_hour():
    """Events come at 2% an hour, and from hour 8 at 10%."""
    stays, readings = course_stays(3000, seed=7)
    exposure = np.random.default_rng(0).exponential(size=3000)
    ends = np.where(exposure < 0.16, exposure / 0.02, 8 + (exposure - 0.16) / 0.1)
    stays = stays.assign(end_hours=ends, ending="event", last_hour=np.floor(ends).clip(max=12))
    cohort = course_cohort(stays, readings)
    risks = expit(by_hour(CourseScorer(Recipe(WINDOW, within_hours=2)).fit(cohort), cohort)).mean(axis=0)
    assert risks[[2, 9]] == pytest.approx(1 - np.exp([-0.04, -0.2]), rel=0.25)


def test_a_sample_of_a_large_cohort_keeps_the_event_rate(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_ROWS_PER_OUTCOME", 200)
    cohort = course_cohort(STAYS, READINGS)
    risks = expit(by_hour(SCORER.fit(cohort), cohort))
    np.testing.assert_allclose(risks.mean(axis=0), cohort.outcome.mean(), atol=0.03)


def test_the_readings_of_other_stays_teach_it_nothing():
    is_training = STAYS.index < 200
    changed = READINGS.assign(value=READINGS["value"].where(READINGS["position"] < 200, 1))
    first, second = (SCORER.fit(course_cohort(STAYS, each).take(is_training)) for each in (READINGS, changed))
    assert first == second


def test_the_state_holds_no_patients_value_and_no_rare_level():
    stays = STAYS.assign(unit=STAYS["unit"].mask(STAYS.index < 9, "burns"), age=STAYS["age"].mask(STAYS.index < 1, 117))
    state = SCORER.fit(course_cohort(stays, READINGS))
    knots = {knot for fit in state.fits for curve in fit.curves for knot in curve.knots}
    assert not knots & {*READINGS["value"], 117}
    assert "burns" not in json.dumps(SCORER.to_data(state))


def test_with_one_outcome_nothing_is_scored():
    cohort = course_cohort(STAYS.assign(outcome=0.0), READINGS)
    assert np.isnan(SCORER.risk_score(SCORER.fit(cohort), cohort)).all()
