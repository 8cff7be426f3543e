import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.analyses.kinetics.change import marker_changes
from sepsimart.python_assets.analyses.kinetics.missing import later_days, missing_later
from sepsimart.python_assets.study.schema import Study
from tests.support.cohorts import cohort_of
from tests.support.scores import A, B, Y

pytestmark = pytest.mark.filterwarnings("error")
NONE = np.nan
REASONS = ["n_missing", "n_event_before", "n_event_free", "n_status_unknown"]


def test_changes_agree_with_r():
    # On the data of tests/support/scores.py: wilcox.test(b[k], a[k], paired = TRUE) for all, y == 1 and y == 0
    table = marker_changes(cohort_of({"x": A, "once": A}, Y), pd.DataFrame({"x": B})).set_index("stay_group")
    assert table["p_value"].to_dict() == pytest.approx(
        {"all": 0.636718735, "event": 0.000669278374, "no_event": 0.0750501242}
    )
    # quantile((b - a)[y == 1], 1:3 / 4)
    quartiles = table.loc["event", ["change_q1", "change_median", "change_q3"]]
    assert quartiles.tolist() == pytest.approx([-1.1786032, -0.555166302, 0.137690463])


def test_only_stays_with_both_values_are_described():
    cohort = cohort_of({"x": [1, 3, 100, NONE]}, [0, 0, 1, 1])
    table = marker_changes(cohort, pd.DataFrame({"x": [1, 3, NONE, 100]})).set_index("stay_group")
    assert table.loc["all", ["n_stays", "baseline_median", "later_median"]].tolist() == [2, 2, 2]
    assert table["p_value"].isna().all()
    assert table["note"][["event", "no_event"]].tolist() == [
        "fewer than two patients have both values",
        "no value changed",
    ]


def test_copies_of_a_patient_do_not_lower_the_p_value():
    cohort = cohort_of({"x": np.tile(A, 2)}, np.tile(Y, 2), patients=np.tile(np.arange(len(Y)), 2))
    assert marker_changes(cohort, pd.DataFrame({"x": np.tile(B, 2)}))["p_value"][0] == pytest.approx(0.636718735)


def test_who_lacks_the_later_value_and_why():
    stays = pd.DataFrame(
        [
            (1, 2, NONE, NONE),  # died before day 5
            (1, 5, NONE, NONE),  # died on the day itself
            (0, 90, NONE, 1.0),  # survived, and had only y measured again
            (NONE, 3, NONE, NONE),  # lost before day 5
            (NONE, 30, NONE, NONE),  # lost after it
            (1, 20, 1.0, 1.0),
        ],
        columns=["outcome", "days", "x", "y"],
    )
    cohort = cohort_of({"x": range(6), "y": range(6)}, stays["outcome"], days=stays["days"])
    table = missing_later(cohort, stays[["x", "y"]], {"x": 5, "y": 5})
    assert table["marker"].tolist() == ["x", "y", None]
    assert table[REASONS].to_numpy().tolist() == [[5, 1, 3, 1], [4, 1, 2, 1], [4, 1, 2, 1]]


def test_without_follow_up_the_early_events_are_unknown_rather_than_none():
    row = missing_later(cohort_of({"x": [1, 2]}, [1, 0]), pd.DataFrame({"x": [NONE, NONE]}), {"x": 5}).iloc[0]
    assert row[REASONS].tolist() == pytest.approx([2, NONE, 1, 1], nan_ok=True)
    assert row["note"]


@pytest.mark.parametrize(("day", "expected"), [({}, {"gcs": 2, "sofa": 5}), ({"day": 3}, {"gcs": 3, "sofa": 3})])
def test_a_second_window_sets_the_day_unless_one_is_given(day, expected):
    study = Study.model_validate(
        {
            "name": "s",
            "stays": {"path": "stays.csv", "id": "id"},
            "measurements": {"path": "readings.csv", "id": "id", "hours": "hours"},
            "outcome": {"name": "death", "column": "died", "positive": [1], "negative": [0]},
            "markers": {"gcs": {"codes": ["GCS"]}, "sofa": {"column": "sofa"}, "ph": {"column": "ph"}},
            "kinetics": {"columns": {"sofa": "sofa_later"}, "window_hours": [48, 72], **day},
        }
    )
    assert later_days(study) == expected
