import numpy as np
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss, f1_score, roc_auc_score

from sepsimart.python_assets.stats import bootstrap
from sepsimart.python_assets.stats.bootstrap import Draws
from sepsimart.python_assets.stats.overall import overall_metrics
from tests.support.scores import PATIENT, A, B, Y, sample_of


def by_scikit_learn(sample, weights=None):
    return [
        roc_auc_score(sample.outcome, sample.risk, sample_weight=weights),
        average_precision_score(sample.outcome, sample.risk, sample_weight=weights),
        f1_score(sample.outcome, sample.alert, sample_weight=weights),
        brier_score_loss(sample.outcome, sample.probability, sample_weight=weights),
    ]


def bootstrap_auroc(risk, outcome, patients=None, n_draws=1000, seed=42):
    sample = sample_of(risk, outcome, patients=patients)
    return overall_metrics([sample], Draws(sample.patients.max() + 1, n_draws, seed))["auroc"]


def as_array(estimates):
    return np.array([estimates[name][:3] for name in ("auroc", "auprc", "f1", "brier")])


def test_intervals_are_percentiles_of_the_mean_over_repetitions_on_shared_draws_of_patients():
    repetitions = [sample_of(risk, Y, patients=PATIENT) for risk in (A, B)]
    draws = Draws(PATIENT.max() + 1, 40, seed=1)
    weights = np.hstack(list(draws.weights(PATIENT))).T
    means = [np.mean([by_scikit_learn(sample, w) for sample in repetitions], axis=0) for w in (None, *weights)]
    expected = np.column_stack([means[0], *np.percentile(means[1:], [2.5, 97.5], axis=0)])
    np.testing.assert_allclose(as_array(overall_metrics(repetitions, draws)), expected, atol=1e-12)


def test_interval_agrees_with_r():
    # On the data of tests/support/scores.py:
    # ci.auc(roc(y, a, direction = "<"), method = "bootstrap", boot.n = 10000, boot.stratified = FALSE)
    assert bootstrap_auroc(A, Y, n_draws=4000)[:3] == pytest.approx((0.7286, 0.6554, 0.7956), abs=0.005)


def test_copies_of_a_patient_do_not_narrow_the_interval():
    copies = (np.tile(values, 3) for values in (A, Y, np.arange(len(Y))))
    assert bootstrap_auroc(*copies)[:3] == pytest.approx(bootstrap_auroc(A, Y)[:3])


@pytest.mark.parametrize("decimals", [0, 9])
def test_analytic_intervals_agree_with_the_bootstrap_where_patients_repeat(decimals):
    rng = np.random.default_rng(0)
    outcome = (rng.random(3000) < 0.3).astype(float)
    risk = np.round(rng.normal(size=3000) + outcome - 1, decimals)
    patients = np.repeat(np.arange(3000), rng.integers(1, 4, size=3000))
    sample = sample_of(risk[patients], outcome[patients], patients=patients)
    analytic, resampled = (as_array(overall_metrics([sample], draws)) for draws in (None, Draws(3000, 2000, seed=0)))
    np.testing.assert_allclose(analytic[:, 0], by_scikit_learn(sample))
    np.testing.assert_allclose(analytic[:, 2] - analytic[:, 1], resampled[:, 2] - resampled[:, 1], rtol=0.07)


def test_draws_too_many_to_keep_are_made_again_the_same(monkeypatch):
    kept = bootstrap_auroc(A, Y, n_draws=70)
    monkeypatch.setattr(bootstrap, "MAX_KEPT_COUNTS", 0)
    assert bootstrap_auroc(A, Y, n_draws=70) == kept != bootstrap_auroc(A, Y, n_draws=70, seed=1)


@pytest.mark.parametrize(
    ("risk", "outcome"),
    [(np.ones(len(Y)), Y), (A, (np.arange(len(A)) == 7).astype(float))],
    ids=["all tied", "one event"],
)
def test_an_interval_that_cannot_be_estimated_has_a_note(risk, outcome):
    result = bootstrap_auroc(risk, outcome)
    assert np.isnan([result.ci_low, result.ci_high]).all()
    assert result.note
