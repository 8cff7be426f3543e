"""R's values come from the data of tests/support/scores.py, with r <- function(x) roc(y, x, direction = "<")."""

import numpy as np
import pytest
from scipy.special import ndtr

from sepsimart.python_assets.stats.delong import delong_interval, delong_test, delong_variance
from tests.support.scores import PATIENT, A, B, Y


@pytest.mark.parametrize(
    ("risk", "expected"),
    [
        pytest.param(A, (0.72855334, 0.658736363, 0.798370316), id="untied"),  # ci.auc(r(a))
        pytest.param(B, (0.546217157, 0.473969396, 0.618464919), id="tied"),  # ci.auc(r(b))
        pytest.param(-A, (0.27144666, 0.201629684, 0.341263637), id="reversed"),  # ci.auc(r(-a))
    ],
)
def test_interval_agrees_with_r(risk, expected):
    assert delong_interval(risk, Y)[:3] == pytest.approx(expected, abs=1e-8)


def test_paired_test_agrees_with_r():
    # roc.test(r(a), r(b))
    result = delong_test(A, B, Y)
    expected = (4.48677988, 7.23077104e-06, 0.102686108, 0.261986257)
    assert (result.z, result.p_value, result.ci_low, result.ci_high) == pytest.approx(expected, rel=1e-7)


def test_clustered_variance_is_obuchowskis_formula_written_out():
    events, others = Y == 1, Y == 0
    wins = (np.sign(B[events, None] - B[None, others]) + 1) / 2
    area, (m, n), patients = wins.mean(), wins.shape, np.unique(PATIENT)
    v10 = np.array([(wins.mean(axis=1)[PATIENT[events] == patient] - area).sum() for patient in patients])
    v01 = np.array([(wins.mean(axis=0)[PATIENT[others] == patient] - area).sum() for patient in patients])
    i10, i01, i = len(set(PATIENT[events])), len(set(PATIENT[others])), len(patients)
    s10, s01, s11 = i10 / (i10 - 1) / m * v10 @ v10, i01 / (i01 - 1) / n * v01 @ v01, i / (i - 1) * v10 @ v01
    assert delong_variance(B, Y, PATIENT) == pytest.approx((area, s10 / m + s01 / n + 2 * s11 / (m * n)))


def test_copies_of_a_patient_do_not_lower_the_p_value():
    copied = delong_test(*(np.tile(values, 3) for values in (A, B, Y, np.arange(len(Y)))))
    assert copied.p_value == pytest.approx(delong_test(A, B, Y).p_value)


@pytest.mark.parametrize("other", [A, np.exp(A)])
def test_a_scorer_against_itself_has_p_one(other):
    result = delong_test(A, other, Y)
    assert (result.auroc_difference, result.p_value, result.note) == (0, 1, None)


def test_a_pair_is_compared_on_the_stays_that_both_scored():
    a, b = A.copy(), B.copy()
    a[:20], b[-20:] = np.nan, np.nan
    assert delong_test(a, b, Y) == delong_test(A[20:-20], B[20:-20], Y[20:-20])


@pytest.mark.parametrize(
    ("risk", "outcome", "area"),
    [
        pytest.param(np.ones(len(Y)), Y, 0.5, id="all tied"),
        pytest.param(Y, Y, 1, id="perfect"),
        pytest.param(np.arange(5.0), np.array([0.0, 0, 0, 1, 0]), 0.75, id="one event"),
        pytest.param(A, np.zeros(len(A)), np.nan, id="no event"),
    ],
)
def test_an_interval_that_cannot_be_estimated_has_a_note(risk, outcome, area):
    result = delong_interval(risk, outcome)
    assert result[:3] == pytest.approx((area, np.nan, np.nan), nan_ok=True)
    assert result.note


def test_a_difference_without_variance_has_no_p_value():
    result = delong_test(Y, np.ones(len(Y)), Y)
    assert result.auroc_difference == 0.5
    assert np.isnan(result.p_value)
    assert result.note


def test_a_million_stays_give_the_area_and_variance_of_the_theory():
    rng = np.random.default_rng(0)
    outcome = (np.arange(1_000_000) < 300_000).astype(float)
    signal, noise = rng.normal(size=len(outcome)) + outcome, rng.normal(size=len(outcome))
    result = delong_test(signal, noise, outcome)
    assert result.auroc_a == pytest.approx(ndtr(1 / np.sqrt(2)), abs=0.002)
    assert result.ci_low < result.auroc_difference < result.ci_high < result.ci_low + 0.004
    # Mann and Whitney's variance for a score without signal.
    assert delong_variance(noise, outcome)[1] == pytest.approx(1_000_001 / (12 * 300_000 * 700_000), rel=0.01)
