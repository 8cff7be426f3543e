import numpy as np

from sepsimart.python_assets.scoring.comparators import fixed_scorers
from sepsimart.python_assets.study.schema import Study
from tests.support.cohorts import cohort_of
from tests.support.studies import OUTCOME

NAN = np.nan
VITALS = {
    "temperature": [38, 38.1, 35.9, NAN, NAN],
    "heart_rate": [90, 91, 60, 120, NAN],
    "resp_rate": [20, 22, 21, NAN, NAN],
    "leukocytes": [12, 12.1, 3.9, NAN, NAN],
    "sbp": [101, 100, 120, 80, NAN],
    "gcs": [15, 14, 15, NAN, NAN],
}


def risks(markers):
    units = {"temperature": "C", "leukocytes": "10^9/L"}
    study = Study(
        name="test",
        stays={"path": "stays.csv"},
        outcome=OUTCOME,
        markers={name: {"column": name, "unit": units.get(name)} for name in markers},
        comparators={"frailty": {"column": "frailty", "direction": "low_is_bad"}},
    )
    cohort = cohort_of({name: VITALS[name] for name in markers}, [0] * 5, comparators={"frailty": [1, 2, 3, 4, NAN]})
    return {scorer.name: scorer.risk_score(None, cohort) for scorer in fixed_scorers(study)}


def test_bedside_rules_at_their_edges():
    found = risks(VITALS)
    np.testing.assert_array_equal(found["sirs"], [0, 4, 3, 1, NAN])
    np.testing.assert_array_equal(found["qsofa"], [0, 3, 0, 1, NAN])


def test_a_higher_score_is_always_more_risk():
    found = risks(["gcs", "temperature"])
    assert set(found) == {"marker:gcs", "marker:temperature", "comparator:frailty"}
    np.testing.assert_array_equal(found["marker:gcs"], [-15, -14, -15, NAN, NAN])
    np.testing.assert_array_equal(found["marker:temperature"], [0, 0.1, 0.1, NAN, NAN])
    np.testing.assert_array_equal(found["comparator:frailty"], [-1, -2, -3, -4, NAN])
