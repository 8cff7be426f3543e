import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit

from sepsimart.python_assets.evaluation.sample import Sample
from sepsimart.python_assets.frozen.recalibration import propose
from sepsimart.python_assets.scoring.decision import Decision

FROZEN = Decision(-1, 2, 0)


def sample_where(intercept, slope, n_stays=3000):
    rng, position = np.random.default_rng(0), np.arange(n_stays)
    risk = rng.normal(0, 0.5, n_stays)
    outcome = (rng.random(n_stays) < expit(intercept + slope * risk)).astype(float)
    return Sample(position, position, outcome, np.ones(len(risk)), risk, FROZEN.probability(risk), FROZEN.alert(risk))


def test_the_proposals_are_logistic_regressions_on_the_risk_score():
    sample = sample_where(-2, 1)
    shifted, refitted = propose(sample, FROZEN, 10)
    design, binomial = sm.add_constant(sample.risk), sm.families.Binomial()
    intercept = sm.GLM(sample.outcome, design[:, :1], binomial, offset=2 * sample.risk).fit().params[0]
    assert (shifted["intercept"], shifted["slope"]) == pytest.approx((intercept, 2))
    expected = sm.GLM(sample.outcome, design, binomial).fit().params
    assert [refitted["intercept"], refitted["slope"]] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("intercept", "slope", "recommended"),
    [(-1, 2, [False, False]), (-2, 2, [True, False]), (-2, 1, [False, True]), (-2, -1, [True, False])],
)
def test_the_simplest_method_that_is_needed_is_recommended(intercept, slope, recommended):
    assert [row["is_recommended"] for row in propose(sample_where(intercept, slope), FROZEN, 10)] == recommended


def test_too_few_events_give_no_proposal():
    for row in propose(sample_where(-2, 2, n_stays=20), FROZEN, 10):
        assert np.isnan([row["intercept"], row["slope"], row["brier_after"]]).all()
        assert (row["is_recommended"], row["note"]) == (None, "fewer than 10 events")
