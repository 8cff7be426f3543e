"""Values from R (pROC 1.18.0, rms 6.5-0) on the Blantyre cohort's death by day 90."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from sepsimart.python_assets.stats.decision import fit_decision
from sepsimart.python_assets.stats.delong import delong_test, delong_variance
from sepsimart.python_assets.stats.metrics import evaluate_samples
from tests.support.cohorts import SHARED, needs_real_cohorts
from tests.support.scores import sample_of

pytestmark = needs_real_cohorts


def near(*values):
    return pytest.approx(values, abs=1e-8)


@pytest.fixture(scope="module")
def stays():
    table = pd.read_csv(SHARED / "data/blantyre/BTparticipants.csv", na_values=["999"])
    table["y"] = np.select([(table["died"] == 1) & (table["t"] <= 90), table["t"] >= 90], [1, 0], np.nan)
    table = table.dropna(subset=["y", "lactate", "urea", "haemoglobin"])
    assert (len(table), table["y"].sum()) == (209, 50)
    return {name: table[name].to_numpy(dtype=float) for name in ("y", "lactate", "urea", "gcs")}


def test_aurocs_and_their_variances(stays):
    assert delong_variance(stays["lactate"], stays["y"]) == near(0.653333333333, 0.00207229513607)
    assert delong_variance(stays["urea"], stays["y"]) == near(0.656226415094, 0.0022558110777)
    assert delong_variance(-stays["gcs"], stays["y"]) == near(0.559119496855, 0.000854770516312)


def test_paired_tests(stays):
    urea, gcs = (delong_test(stays["lactate"], other, stays["y"]) for other in (stays["urea"], -stays["gcs"]))
    assert (urea.z, urea.p_value) == near(-0.0516500563486, 0.95880753334)
    # roc.test(roc(y, lactate), roc(y, -gcs), method = "delong"). Given curves of opposite directions and no method,
    # pROC bootstraps instead, and its z then varies around this one.
    assert (gcs.z, gcs.p_value) == near(1.68906615576, 0.0912067527661)


def test_threshold_calibration_and_net_benefit(stays):
    threshold = fit_decision(stays["lactate"], stays["y"], is_log_odds=False).threshold
    probability = expit(-2.2 + 0.12 * stays["lactate"] + 0.06 * stays["urea"])
    sample = sample_of(stays["lactate"], stays["y"], probability=probability, threshold=threshold)
    tables = evaluate_samples([sample], None, min_events=10, is_new_data=True)
    found = tables["metrics"].set_index("metric")["estimate"]
    assert (threshold, found["sensitivity"], found["specificity"]) == near(8.85, 0.3, 0.924528301887)
    calibration = found[["brier", "calibration_slope", "calibration_intercept", "calibration_in_the_large"]]
    assert tuple(calibration) == near(0.161725466219, 1.161541036485, 0.206712795139, 0.02086346608)
    net_benefit = tables["decision_curves"].set_index("threshold")["net_benefit"]
    assert (net_benefit[0.2], net_benefit[0.4]) == near(0.0861244019139, 0.0207336523126)
