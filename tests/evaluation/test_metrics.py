"""R's values come from the data of tests/support/scores.py."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_curve

from sepsimart.python_assets.stats.bootstrap import Draws
from sepsimart.python_assets.stats.calibration import calibration_metrics
from sepsimart.python_assets.stats.curves import curve_points, decision_curve
from sepsimart.python_assets.stats.estimate import Z_95
from sepsimart.python_assets.stats.metrics import METRICS, OF_ALERTS, OF_PROBABILITIES, evaluate_samples
from sepsimart.python_assets.stats.proportions import wilson_interval
from tests.support.scores import PATIENT, A, B, P, Y, sample_of

INTERVAL = ["estimate", "ci_low", "ci_high"]
CALIBRATION = ["calibration_intercept", "calibration_slope", "calibration_in_the_large"]


def tables_of(*repetitions, is_new_data=False, analytic=False):
    return evaluate_samples(
        repetitions, None if analytic else Draws(len(Y), 100, 0), min_events=10, is_new_data=is_new_data
    )


def metrics_of(*repetitions, **options):
    return tables_of(*repetitions, **options)["metrics"].set_index("metric")


def test_alert_metrics_agree_with_r():
    # coords(roc(y, a, direction = "<"), "best", ret = "all")
    tables = tables_of(sample_of(A, Y, threshold=0.516487851))
    expected = [0.729166667, 0.551282051, 0.814814815, 0.589041096, 0.790419162, 86 / 151, 7300 / 240]
    assert tables["metrics"].set_index("metric")["estimate"][list(OF_ALERTS)].tolist() == pytest.approx(expected)
    assert tables["confusion_matrices"].to_dict("records") == [
        {"n_true_positive": 43, "n_false_positive": 30, "n_false_negative": 35, "n_true_negative": 132}
    ]


def test_wilson_agrees_with_r():
    # prop.test(7, 20, correct = FALSE)$conf.int, and the same for 0
    expected = [[0.181191824, 0, np.nan], [0.567145723, 0.161125158, np.nan]]
    np.testing.assert_allclose(wilson_interval([7, 0, 0], [20, 20, 0]), expected, atol=1e-8)


def test_calibration_agrees_with_r():
    # m <- glm(y ~ qlogis(p), binomial); l <- glm(y ~ 1, binomial, offset = qlogis(p)); confint.default of each
    metrics = metrics_of(sample_of(A, Y, probability=P))
    expected = [
        [-0.121635981, -0.46404526, 0.220773299],
        [1.05459351, 0.671239072, 1.43794795],
        [-0.147226621, -0.437759194, 0.143305952],
    ]
    np.testing.assert_allclose(metrics.loc[CALIBRATION, INTERVAL], expected, atol=1e-6)
    assert metrics["estimate"]["brier"] == pytest.approx(0.186440921)  # rms::val.prob(p, y)


def test_clustered_calibration_errors_agree_with_r():
    # sqrt(diag(sandwich::vcovCL(m, patient, type = "HC0", cadjust = FALSE))), and the same for l
    rows = metrics_of(sample_of(A, Y, probability=P, patients=PATIENT)).loc[CALIBRATION]
    errors = (rows["ci_high"] - rows["estimate"]) / Z_95
    assert errors.tolist() == pytest.approx([0.169728962, 0.207508392, 0.143998603], abs=1e-6)
    assert set(rows["ci_method"]) == {"wald_clustered"}


@pytest.mark.parametrize(("is_new_data", "degrees", "p_value"), [(False, 8, 0.131125023), (True, 10, 0.254350778)])
def test_hosmer_lemeshow_and_its_bins_agree_with_r(is_new_data, degrees, p_value):
    # g <- cut(p, quantile(p, 0:10 / 10), include.lowest = TRUE); o <- tapply(y, g, sum); e <- tapply(p, g, sum)
    # h <- sum((o - e)^2 / (e * (1 - e / table(g)))); pchisq(h, c(8, 10), lower.tail = FALSE)
    tables = tables_of(sample_of(A, Y, probability=P), is_new_data=is_new_data)
    found = tables["metrics"].set_index("metric")["estimate"].filter(like="hosmer")
    assert found.tolist() == pytest.approx([12.4777939, degrees, p_value], abs=1e-6)
    assert tables["calibration_bins"]["n_events"].tolist() == [2, 5, 6, 2, 9, 8, 4, 10, 15, 17]


@pytest.mark.parametrize("analytic", [False, True])
def test_copies_of_a_patient_change_no_metric_and_narrow_no_interval(analytic):
    once = sample_of(A, Y, probability=P)
    thrice = once.take(np.repeat(np.arange(len(Y)), 3))
    expected, found = (metrics_of(sample, analytic=analytic).drop(CALIBRATION)[INTERVAL] for sample in (once, thrice))
    np.testing.assert_allclose(found, expected)


def test_repetitions_are_averaged_but_tests_and_curves_use_the_first():
    first, second = sample_of(A, Y), sample_of(B, Y)
    both, alone = metrics_of(first, second)["estimate"], [metrics_of(sample)["estimate"] for sample in (first, second)]
    is_test = both.index.str.startswith("hosmer")
    np.testing.assert_allclose(both, np.where(is_test, alone[0], np.mean(alone, axis=0)))
    assert tables_of(first, second)["curve_points"].equals(curve_points(first))


HARD_CASES = {
    "all tied": (
        sample_of(np.zeros(len(Y)), Y),
        {"auroc": 0.5, "auprc": Y.mean(), "ppv": None, "calibration_slope": None},
    ),
    "tied, mapped by fold": (
        sample_of(0 * A, Y, probability=P),
        {"calibration_slope": None, "hosmer_lemeshow_p": None},
    ),
    "reversed": (sample_of(-A, Y), {"auroc": 0.27144666}),
    "perfect": (sample_of(2 * Y - 1, Y), {"auroc": 1, "f1": 1, "calibration_slope": None}),
    "certain": (
        sample_of(B, Y, probability=(B > 0) * 1.0),
        {"brier": np.mean((B > 0) != Y), "hosmer_lemeshow_p": None},
    ),
    "always alerts": (sample_of(A, Y, threshold=-9), {"sensitivity": 1, "npv": None}),
    "no threshold": (sample_of(A, Y, threshold=np.nan), dict.fromkeys(OF_ALERTS) | {"auroc": 0.72855334}),
    "no probability": (sample_of(A, Y, probability=A * np.nan), dict.fromkeys(OF_PROBABILITIES)),
    "nine events": (sample_of(A, np.arange(len(A)) < 9), dict.fromkeys(METRICS)),
    "nine non-events": (sample_of(A, np.arange(len(A)) >= 9), dict.fromkeys(METRICS)),
    "no stays": (sample_of([], []), dict.fromkeys(METRICS)),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("analytic", [False, True])
@pytest.mark.parametrize(("sample", "expected"), HARD_CASES.values(), ids=HARD_CASES)
def test_a_hard_case_gives_the_right_value_or_a_note(sample, expected, analytic):
    metrics = metrics_of(sample, analytic=analytic)
    assert tuple(metrics.index) == METRICS
    np.testing.assert_allclose(metrics["estimate"][list(expected)], np.array([*expected.values()], dtype=float))
    assert metrics["note"][metrics["estimate"].isna()].notna().all()
    assert not np.isinf(metrics[INTERVAL].to_numpy()).any()
    assert not ((metrics["estimate"] < metrics["ci_low"]) | (metrics["estimate"] > metrics["ci_high"])).any()


def test_curve_points_agree_with_scikit_learn():
    points = curve_points(sample_of(B, Y))
    false_rate, sensitivity, thresholds = roc_curve(Y, B, drop_intermediate=False)
    np.testing.assert_allclose(points[["false_positive_rate", "sensitivity"]].T, [false_rate, sensitivity])
    np.testing.assert_allclose(points["risk_score"][1:], thresholds[1:])
    np.testing.assert_allclose(points["ppv"][1:], [Y[threshold <= B].mean() for threshold in thresholds[1:]])


def test_a_long_curve_is_thinned_but_keeps_its_ends_and_its_area():
    points = curve_points(sample_of(A, Y))
    assert len(points) <= 201
    assert points[["false_positive_rate", "sensitivity"]].iloc[[0, -1]].to_numpy().tolist() == [[0, 0], [1, 1]]
    assert np.trapezoid(points["sensitivity"], points["false_positive_rate"]) == pytest.approx(0.7286, abs=0.002)


def test_net_benefit_by_hand():
    curve = decision_curve(sample_of([0] * 5, [1, 0, 1, 0, 0], probability=[0.9, 0.5, 0.2, 0.2, 0.1]))
    at_a_fifth = curve.set_index("threshold").loc[0.2]
    assert at_a_fifth["net_benefit"] == pytest.approx((2 - 2 / 4) / 5)
    assert at_a_fifth["net_benefit_treat_all"] == pytest.approx((2 - 3 / 4) / 5)
    assert curve["threshold"].agg(["min", "max", "size"]).tolist() == [0.01, 0.99, 99]
    assert curve["threshold"][curve["in_focus_range"]].agg(["min", "max"]).tolist() == [0.2, 0.4]


@pytest.mark.parametrize("of_survival", [False, True])
def test_probabilities_that_were_rounded_to_0_or_1_do_not_decide_the_slope(of_survival):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-1.5, 1.2, 20_000)
    outcome, given = rng.random(20_000) < expit(log_odds), expit(2 * log_odds).round(2)
    found = calibration_metrics(sample_of(given - of_survival, outcome, probability=given))["calibration_slope"]
    assert found.estimate == pytest.approx(0.5, abs=0.03)
    assert "exactly 0 or 1" in found.note
    flag = calibration_metrics(sample_of(given.round() - of_survival, outcome, probability=given.round()))
    assert np.isnan([one.estimate for one in flag.values()]).all()
