from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from sepsimart.python_assets.scorers.frozen.recalibration import CANNOT_TELL, RANKING_FAILS, propose
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.stats.sample import Sample

FROZEN = Decision(-1, 2, 0)


def sample_where(intercept, slope, n_stays=3000):
    rng, position = np.random.default_rng(0), np.arange(n_stays)
    risk = rng.normal(0, 0.5, n_stays)
    outcome = (rng.random(n_stays) < expit(intercept + slope * risk)).astype(float)
    return Sample(position, position, outcome, np.ones(len(risk)), risk, FROZEN.probability(risk), FROZEN.alert(risk))


def test_the_proposals_are_weighted_logistic_regressions_on_the_risk_score():
    sample = sample_where(-2, 1)
    sample = replace(sample, weight=3 - 2 * sample.outcome)
    shifted, refitted = propose(sample, FROZEN, 10)
    design, weighted = sm.add_constant(sample.risk), {"family": sm.families.Binomial(), "var_weights": sample.weight}
    intercept = sm.GLM(sample.outcome, design[:, :1], offset=2 * sample.risk, **weighted).fit().params[0]
    assert (shifted["intercept"], shifted["slope"]) == pytest.approx((intercept, 2))
    fit = sm.GLM(sample.outcome, design, **weighted).fit()
    assert [refitted["intercept"], refitted["slope"]] == pytest.approx(fit.params)
    assert refitted["event_rate"] == pytest.approx(np.average(sample.outcome, weights=sample.weight))
    assert refitted["brier_after"] == pytest.approx(np.average(fit.resid_response**2, weights=sample.weight))


def test_a_probability_that_is_evaluated_as_given_is_moved_on_its_log_odds():
    sample = sample_where(-2, 1)
    _, refitted = propose(replace(sample, risk=sample.probability), Decision(np.nan, np.nan, 0.3), 10)
    expected = sm.Logit(sample.outcome, sm.add_constant(logit(sample.probability))).fit(disp=0).params
    assert [refitted["intercept"], refitted["slope"]] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("intercept", "slope", "n_stays", "note"),
    [(-0.85, -0.1, 3000, RANKING_FAILS), (-2, -1, 3000, RANKING_FAILS), (-1, 2, 120, CANNOT_TELL)],
)
def test_nothing_is_said_to_hold_where_the_ranking_fails_or_the_stays_cannot_tell(intercept, slope, n_stays, note):
    rows = propose(sample_where(intercept, slope, n_stays), FROZEN, 10)
    assert [(row["is_recommended"], row["note"]) for row in rows] == [(None, note)] * 2


@pytest.mark.parametrize(
    ("intercept", "slope", "recommended"),
    [(-1, 2, [False, False]), (-2, 2, [True, False]), (-2, 1, [False, True])],
)
def test_the_simplest_method_that_is_needed_is_recommended(intercept, slope, recommended):
    assert [row["is_recommended"] for row in propose(sample_where(intercept, slope), FROZEN, 10)] == recommended


def test_too_few_events_give_no_proposal():
    for row in propose(sample_where(-2, 2, n_stays=20), FROZEN, 10):
        assert np.isnan([row["intercept"], row["slope"], row["brier_after"]]).all()
        assert (row["is_recommended"], row["note"]) == (None, "fewer than 10 events")
