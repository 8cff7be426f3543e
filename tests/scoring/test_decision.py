"""R's values come from the data of tests/support/scores.py."""

import numpy as np
import pytest

from sepsimart.python_assets.stats.decision import fit_decision
from tests.support.scores import A, B, Y


@pytest.mark.parametrize(
    ("risk", "expected"),
    [
        # c(coef(glm(y ~ a, binomial)), coords(roc(y, a, direction = "<"), "best")$threshold), and the same for b
        (A, (-0.859851437, 0.949134159, 0.516487851)),
        (B, (-0.730250045, 0.150835325, -0.5)),
    ],
)
def test_map_and_threshold_agree_with_r(risk, expected):
    decision = fit_decision(risk, Y, is_log_odds=False)
    assert (decision.intercept, decision.slope, decision.threshold) == pytest.approx(expected, abs=1e-6)


def test_a_reversed_score_on_a_large_scale_gets_a_negative_slope():
    # coef(glm(y ~ I(5e4 - 1000 * b), binomial))
    decision = fit_decision(5e4 - 1000 * B, Y, is_log_odds=False)
    assert (decision.intercept, decision.slope) == pytest.approx((6.81151621, -0.000150835325), rel=1e-6)


def test_log_odds_are_not_mapped_again():
    decision = fit_decision(A, Y, is_log_odds=True)
    assert (decision.intercept, decision.slope) == (0, 1)


def test_a_constant_score_predicts_the_event_rate_and_never_alerts():
    risk = np.full(len(Y), 3.0)
    decision = fit_decision(risk, Y, is_log_odds=False)
    assert decision.probability(risk) == pytest.approx(Y.mean())
    assert not decision.alert(risk).any()


def test_a_separating_score_gets_platts_probabilities():
    risk = np.repeat([0.0, 1.0], [8, 3])
    decision = fit_decision(risk, risk, is_log_odds=False)
    assert decision.probability(np.array([0.0, 1.0])) == pytest.approx([1 / 10, 4 / 5])
    assert decision.threshold == 0.5


@pytest.mark.parametrize("seed", range(10))
def test_the_map_solves_the_likelihood_equations_for_a_skewed_score_and_a_rare_event(seed):
    rng = np.random.default_rng(seed)
    outcome = (np.arange(2000) < 12).astype(float)
    risk = np.exp(3 * rng.normal(size=2000) + seed * outcome)
    residuals = outcome - fit_decision(risk, outcome, is_log_odds=False).probability(risk)
    assert (residuals.sum(), np.sum(residuals * risk / risk.std())) == pytest.approx((0, 0), abs=1e-6)


def test_one_outcome_gives_neither_probability_nor_alert():
    decision = fit_decision(A, np.zeros(len(A)), is_log_odds=False)
    assert np.isnan([decision.probability(A), decision.alert(A)]).all()
