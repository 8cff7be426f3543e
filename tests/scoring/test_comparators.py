import numpy as np
import pytest

from sepsimart.python_assets.scorers.comparators import FixedScorer
from sepsimart.python_assets.scorers.validation import fit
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


def scorers_of(markers, comparator=(1, 2, 3, 4, NAN), rows=slice(None), **mapping):
    units = {"temperature": "C", "leukocytes": "10^9/L"}
    study = Study(
        name="test",
        stays={"path": "stays.csv"},
        outcome=OUTCOME,
        markers={name: {"column": name, "unit": units.get(name)} for name in markers},
        comparators={"frailty": {"column": "frailty", "direction": "low_is_bad"} | mapping},
    )
    values = {name: markers[name] if isinstance(markers, dict) else VITALS[name] for name in markers}
    cohort = cohort_of(values, [0, 1, 0, 1, 0], comparators={"frailty": comparator}).take(rows)
    return {scorer.name: scorer for scorer in FixedScorer.for_study(study, cohort, print)}, cohort


def risks(markers):
    scorers, cohort = scorers_of(markers)
    return {name: scorer.risk_score(None, cohort) for name, scorer in scorers.items()}


@pytest.mark.parametrize(
    ("mapping", "last", "expected"),
    [
        ({"direction": "high_is_bad"}, 1.0, [0.9, 0.6, 0.7, 1.0]),
        ({"direction": "low_is_bad", "probability": True}, 1.0, [0.1, 0.4, 0.3, 0.0]),
        ({"direction": "high_is_bad", "probability": False}, 1.0, None),
        ({"direction": "high_is_bad"}, 1.5, None),
        ({"direction": "low_is_bad"}, 1.0, None),
    ],
)
def test_a_probability_is_judged_as_given_and_any_other_score_is_mapped(mapping, last, expected):
    scorers, cohort = scorers_of(["gcs"], [0.9, 0.6, 0.7, last, NAN], **mapping)
    scorer = scorers["comparator:frailty"]
    fitted = fit(scorer, cohort, np.ones(len(cohort), dtype=bool))
    found = fitted.predictions(cohort, "cv")["probability"][:4]
    if expected:
        assert list(found) == pytest.approx(expected)
    else:
        assert found.mean() == pytest.approx(0.5)
    assert fitted.description["slope"].isna()[0] == bool(expected)


def test_a_bedside_rule_has_its_full_name_only_with_all_its_inputs():
    def labels(markers, rows):
        scorers, _ = scorers_of(markers, rows=rows)
        return scorers["sirs"].label, scorers["qsofa"].label

    assert labels(VITALS, [0, 1, 2, 4]) == ("Partial SIRS", "qSOFA")
    assert labels(VITALS, [0, 3])[1] == "Partial qSOFA"
    assert labels(VITALS | {"gcs": [NAN] * 5}, [0])[1] == "Partial qSOFA"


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
