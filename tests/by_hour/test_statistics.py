"""The statistics of an hourly score, against hand calculations."""

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.stats.by_hour import alerts_by_threshold, hour_metrics
from sepsimart.python_assets.stats.sample import Sample


def sample_of(outcome, probability, stay=None, patient=None, weight=None):
    outcome, probability = np.array(outcome, dtype=float), np.array(probability, dtype=float)
    stay = np.arange(len(outcome)) if stay is None else np.array(stay)
    weight = np.ones(len(outcome)) if weight is None else np.array(weight, dtype=float)
    patient = stay if patient is None else np.array(patient)
    return Sample(stay, patient, outcome, weight, probability, probability, np.nan * outcome)


def metrics(sample, min_events=2):
    return pd.DataFrame(hour_metrics(sample, min_events)).set_index("metric")


def test_an_hours_metrics_are_weighted_for_censoring():
    found = metrics(sample_of([1, 1, 0, 0], [0.8, 0.4, 0.6, 0.2], weight=[1, 2, 3, 4]))["estimate"]
    assert found["auroc"] == pytest.approx((1 * 3 + 1 * 4 + 2 * 4) / (3 * 7))
    assert found["auprc"] == pytest.approx((1 * 1 + 2 * 3 / 6) / 3)
    assert found["brier"] == pytest.approx((0.04 + 2 * 0.36 + 3 * 0.36 + 4 * 0.04) / 10)


def test_copies_of_a_patients_stay_do_not_narrow_an_interval():
    rng = np.random.default_rng(0)
    probability = rng.uniform(0.05, 0.7, 300)
    once = sample_of(rng.random(300) < probability, probability)
    single, copied = metrics(once), metrics(once.take(np.tile(np.arange(300), 4)))
    np.testing.assert_allclose(copied["estimate"], single["estimate"], atol=1e-6)
    np.testing.assert_allclose(copied["ci_high"] - copied["ci_low"], single["ci_high"] - single["ci_low"], rtol=0.1)


def test_an_hour_with_few_events_says_so():
    found = metrics(sample_of([1, 0, 0], [0.8, 0.4, 0.6]))
    assert found["estimate"].isna().all()
    assert set(found["note"]) == {"fewer than 2 events"}


def alerts(courses, *, within=np.inf, weights=None, step=1):
    """The row for a threshold of 0.5. A course is its hours (x where above it), its end, and its outcome."""
    rows = pd.DataFrame(
        (stay, step * number, 0.9 if mark == "x" else 0.5, end - step * number, outcome)
        for stay, (marks, end, outcome) in enumerate(courses)
        for number, mark in enumerate(marks, start=1)
    )
    stay, hour, probability, left, outcome = (rows[column].to_numpy() for column in rows)
    weight = None if weights is None else np.array(weights)[stay]
    sample = sample_of(outcome * ~(left > within), probability, stay, weight=weight)
    [row] = alerts_by_threshold(sample, hour, left.astype(float), step, [0.5])
    return row


COURSES = [
    ("..xxxxxxxx", 10.5, 1),
    ("x.......xx", 12, 1),  # seven quiet hours, so it alerts twice
    ("..........", 11, 1),
    ("x......x..", 30, 0),  # six quiet hours, so it alerts once
    ("........", 8.5, 0),
]


def test_alerts_warnings_and_lead_times():
    row = alerts(COURSES)
    assert [row[name] for name in ("n_stays", "n_events", "n_alerted", "n_warned", "n_alerts")] == [5, 3, 3, 2, 4]
    assert row["patient_days"] == pytest.approx(47 / 24)
    assert row["alerts_per_100_days"] == pytest.approx(400 / (47 / 24))
    assert row["share_warned"] == pytest.approx(2 / 3)
    assert (row["lead_hours_q1"], row["lead_hours_q3"]) == (7.5, 11)
    residuals = np.array([1, 2, 0, 1, 0]) - 4 / 47 * np.array([9.5, 10, 10, 10, 7.5])
    spread = np.exp(1.959964 * np.sqrt(np.sum(residuals**2)) / 4)
    assert row["alerts_per_100_days_ci_high"] == pytest.approx(row["alerts_per_100_days"] * spread)


def test_an_alert_long_before_the_event_is_no_early_warning_of_it():
    row = alerts([*COURSES, ("x.........", 11, 1)], within=4)
    assert (row["n_events"], row["n_warned"], row["lead_hours_q1"], row["lead_hours_q3"]) == (4, 2, 3, 3.5)


def test_alerts_are_weighted_for_censoring():
    row = alerts(COURSES, weights=[1, 3, 2, 1, 1])
    assert row["alerts_per_100_days"] == pytest.approx(100 * (1 + 6 + 1) / ((9.5 + 30 + 20 + 10 + 7.5) / 24))
    assert (row["share_warned"], row["lead_hours"]) == (pytest.approx(4 / 6), 11)


def test_a_coarse_step_does_not_repeat_a_standing_alert_and_an_event_without_a_time_has_no_lead():
    row = alerts([("xxx", np.nan, 1), ("x.x", np.nan, 0)], step=12)
    assert (row["n_alerts"], row["patient_days"], row["share_warned"]) == (3, 3, 1)
    assert np.isnan(row["lead_hours"])


def test_a_short_last_step_counts_no_hour_twice():
    sample = sample_of([0, 0], [0.9, 0.9], stay=[0, 0])
    [row] = alerts_by_threshold(sample, np.array([24, 30]), np.array([12.0, 6]), 24, [0.5])
    assert row["patient_days"] == 0.5


def test_no_alerts_and_no_events():
    row = alerts([("...", 9, 0)])
    assert row["alerts_per_100_days"] == 0
    assert np.isnan([row["share_warned"], row["lead_hours"]]).all()


def test_a_rate_that_is_the_same_for_every_patient_has_no_interval():
    row = alerts([("xx", 9, 0), ("x.", 9, 1)])
    assert row["alerts_per_100_days"] == pytest.approx(1200)
    assert np.isnan(row["alerts_per_100_days_ci_low"])
