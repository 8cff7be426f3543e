import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sepsimart.python_assets.inputs.design import draw_design
from sepsimart.python_assets.study.settings import Validation
from tests.support.cohorts import cohort_of


def cohort(outcome, patients=None):
    return cohort_of({"a": np.ones(len(outcome))}, outcome, patients=patients)


@given(st.integers(0, 10_000))
def test_a_patients_stays_share_a_side_and_a_fold(seed):
    rng = np.random.default_rng(seed)
    patients = rng.integers(0, 60, 200)
    settings = Validation(seed=seed, repetitions=2)
    design = draw_design(cohort(rng.random(200) < 0.3, patients), "index", settings, np.zeros(200, dtype=bool))
    assert (design.training ^ design.holdout).all()
    for labels in (*design.folds, design.holdout):
        assert len(set(zip(patients, labels, strict=True))) == len(set(patients))
    assert not np.array_equal(*design.folds)


def test_folds_and_holdout_are_stratified():
    outcome = np.arange(1000) < 200
    design = draw_design(cohort(outcome), "index", Validation(), np.zeros(1000, dtype=bool))
    assert (design.holdout.sum(), design.holdout[outcome].sum()) == (300, 60)
    assert np.bincount(design.folds[0])[1:].tolist() == [140] * 5
    assert np.bincount(design.folds[0, outcome])[1:].tolist() == [28] * 5


def test_a_patient_with_a_named_stay_is_held_out_whole():
    settings = Validation(holdout={"column": "site", "values": ["B"]})
    named = np.array([False, True, False, False, True])
    design = draw_design(cohort([0, 1, 0, 1, np.nan], [1, 1, 2, 3, 4]), "outcome_known", settings, named)
    assert design.holdout.tolist() == [True, True, False, False, False]
    assert design.training.tolist() == [False, False, True, True, False]
