import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from sepsimart.python_assets.analyses.drift.periods import calendar, period_metrics
from sepsimart.python_assets.stats.sample import Sample


@pytest.mark.parametrize(("per_month", "period", "start"), [(40, "month", "2024-02-01"), (38, "quarter", "2024-01-01")])
def test_months_need_twenty_of_each_outcome(per_month, period, start):
    dates = pd.Series(pd.to_datetime(["2024-02-29 23:59"] * per_month + [None]))
    found, starts = calendar(dates, pd.Series(np.arange(len(dates)) % 2.0))
    assert (found, starts[0], pd.isna(starts[per_month])) == (period, pd.Timestamp(start), True)


def test_each_period_is_judged_on_its_own_stays():
    rng, position = np.random.default_rng(0), np.arange(1, 211)
    risk = rng.normal(size=210)
    outcome = (rng.random(210) < expit(risk)).astype(float)
    starts = pd.Series(pd.to_datetime(["2024-01-01"] * 201 + ["2024-04-01"] * 8 + [None] * 2))
    rows = period_metrics(Sample(position, position, outcome, np.ones(len(risk)), risk, expit(risk), risk), starts, 10)
    first, second = (period.set_index("metric") for _, period in pd.DataFrame(rows).groupby("period_start"))
    assert first.loc["auroc", "estimate"] == pytest.approx(roc_auc_score(outcome[:200], risk[:200]))
    assert first.loc["calibration_slope", "ci_low"] < 1 < first.loc["calibration_slope", "ci_high"]
    assert second.loc["auroc", ["n_stays", "note"]].tolist() == [8, "fewer than 10 events"]
    assert second.loc["event_rate", "estimate"] == outcome[200:208].mean()


def test_a_period_is_weighted_for_censoring():
    rng, position = np.random.default_rng(0), np.arange(200)
    risk, weight = rng.normal(size=200), rng.uniform(1, 4, 200)
    outcome = (rng.random(200) < expit(risk)).astype(float)
    starts = pd.Series(pd.to_datetime(["2024-01-01"] * 200))
    rows = period_metrics(Sample(position, position, outcome, weight, risk, expit(risk), risk), starts, 10)
    found = pd.DataFrame(rows).set_index("metric")["estimate"]
    assert found["auroc"] == pytest.approx(roc_auc_score(outcome, risk, sample_weight=weight))
    assert found["event_rate"] == pytest.approx(np.average(outcome, weights=weight))
    assert found["mean_probability"] == pytest.approx(np.average(expit(risk), weights=weight))
