"""Whole runs on synthetic cohorts whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from sepsimart import Warehouse
from sepsimart.dashboard.sections.verdict import verdict
from sepsimart.orchestration.cli.terminal.summary import print_summary
from sepsimart.python_assets.display.release import whole_release
from sepsimart.python_assets.warehouse.connection import open_warehouse
from tests.support.studies import OUTCOME, write_study


def censored_truth():
    """A 90-day risk near 23%. Contact is lost at random, with half of the stays."""
    rng, n = np.random.default_rng(1), 20_000
    illness = rng.normal(size=n)
    hazard = np.exp(illness) / 480
    dies, is_lost = np.ceil(rng.exponential(1 / hazard)), np.ceil(rng.exponential(110, n))
    return pd.DataFrame(
        {
            "id": [f"s{number:05d}" for number in range(n)],
            "died": (dies <= is_lost).astype(int),
            "days": np.minimum(dies, is_lost),
            "lactate": np.exp(0.7 + 0.4 * (illness + rng.normal(0, 0.5, n))).round(1),
            "urea": np.exp(2 + 0.3 * (illness + rng.normal(size=n))).round(1),
            "own_model": np.sqrt(1 - np.exp(-90 * hazard)).round(4),
            "truth": (dies <= 90).astype(int),
        }
    )


@pytest.fixture(scope="module")
def censored(run_once):
    def write(folder):
        return write_study(
            folder,
            censored_truth(),
            outcome=OUTCOME | {"days": "days", "horizon_days": 90, "without_event": "censored"},
            markers={name: {"column": name, "unit": "mmol/L"} for name in ("lactate", "urea")},
            comparators={"own_model": {"column": "own_model", "direction": "high_is_bad"}},
            validation={"bootstrap": 50},
        )

    return Warehouse(run_once("censored", write))


@pytest.mark.parametrize("scorer", ["bei", "bei_equal", "bei_shaped", "comparator:own_model"])
def test_with_half_the_stays_censored_a_score_is_judged_as_if_none_were(censored, scorer):
    assert censored.sql("select avg((outcome_status = 'censored')::int) from stays").iloc[0, 0] > 0.45
    scores = censored.sql(f"from scores where scorer = '{scorer}'").merge(
        censored_truth(), left_on="stay_id", right_on="id"
    )
    found = censored.sql(f"from leaderboard where scorer = '{scorer}'").iloc[0]
    assert found["auroc"] == pytest.approx(roc_auc_score(scores["truth"], scores["risk_score"]), abs=0.01)
    assert found["brier"] == pytest.approx(((scores["probability"] - scores["truth"]) ** 2).mean(), abs=0.01)
    if scorer == "comparator:own_model":
        assert scores["probability"].equals(scores["own_model"])
        assert found["probability_source"] == "as_given"
    else:
        assert scores["probability"].mean() == pytest.approx(scores["truth"].mean(), abs=0.02)


def test_the_event_rate_is_the_kaplan_meier_risk(censored):
    rate = censored.sql("select event_rate from sample_accounting where analysis_set = 'index'").iloc[0, 0]
    curve = censored.sql("from survival_curves where variable = 'overall' and day = 90")
    assert rate == pytest.approx(curve["cumulative_incidence"][0])
    assert rate == pytest.approx(censored_truth()["truth"].mean(), abs=0.01)


def test_calibration_that_rests_on_a_fitted_map_says_so(censored):
    notes = censored.sql("select scorer, note from metrics where metric = 'brier'").set_index("scorer")["note"]
    assert "logistic map" in notes["marker:lactate"]
    assert notes["comparator:own_model"] is None


@pytest.fixture(scope="module")
def charted_noise(run_once):
    """Readings are noise. The dying are measured more often, and wild values follow a death in the window."""

    def write(folder):
        rng, n = np.random.default_rng(0), 600
        died = np.arange(n) % 3 == 0
        days = np.where(died, np.arange(n) % 2 * 10, 30)
        stays = pd.DataFrame({"id": range(n), "person": np.arange(n) % 300, "died": died.astype(int), "days": days})
        of_stay = np.repeat(np.arange(n), 1 + rng.poisson(3 + 4 * died))
        readings = pd.DataFrame({"id": of_stay, "hours": rng.uniform(0, 24, len(of_stay)).round(1)})
        for name in ("lactate", "urea"):
            readings[name] = (rng.uniform(1, 5, len(of_stay)) + 10 * (days[of_stay] == 0)).round(2)
        return write_study(
            folder,
            stays,
            readings,
            stays={"patient": "person"},
            measurements={"hours": "hours"},
            outcome=OUTCOME | {"days": "days", "horizon_days": 28},
            markers={name: {"codes": [name], "unit": "mmol/L"} for name in ("lactate", "urea")},
            validation={"bootstrap": 50},
        )

    return run_once("charted-noise", write)


def test_readings_after_the_event_predict_nothing(charted_noise):
    sql = "select count(s.stay_id), count(p.stay_id) from stays left join (from scores where scorer = 'bei') as s"
    sql += " using (stay_id) left join predictions as p using (stay_id) where outcome_status = 'ended_in_window'"
    assert Warehouse(charted_noise).sql(sql).iloc[0].tolist() == [100, 0]


def test_the_verdict_says_that_a_score_only_reflects_charting(charted_noise, capsys):
    print_summary(charted_noise)
    summary = " ".join(capsys.readouterr().out.split())
    assert "600 stays of 300 patients" in summary
    assert "Better than chance: bei" in summary
    assert "No index is shown to beat the number of readings alone" in summary
    with open_warehouse(charted_noise / "warehouse.duckdb") as connection:
        headline = verdict(whole_release(connection)).title
    assert headline.startswith("No score is shown to beat")
    assert "the number of readings alone" in headline
