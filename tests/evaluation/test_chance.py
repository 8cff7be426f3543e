import numpy as np
import pandas as pd
import pytest

from benchmarks.null_cohorts import out_of_fold_verdict, synthetic_cohort
from sepsimart.python_assets.analyses.evaluation.chance import _shuffled, beats_chance
from tests.support.cohorts import cohort_of
from tests.support.scores import PATIENT, A, Y, uniform


@pytest.mark.slow
def test_few_events_of_noise_seldom_beat_chance():
    claims = [out_of_fold_verdict(synthetic_cohort(seed), seed)["beats_chance"].any() for seed in range(40)]
    assert sum(claims) <= 3


def test_few_events_with_a_real_signal_beat_chance():
    tests = out_of_fold_verdict(synthetic_cohort(0, n_stays=1200, shift=1.2), 0)
    assert tests[["method", "n_permutations", "p_value", "beats_chance"]].drop_duplicates().to_numpy().tolist() == [
        ["permutation_with_refit", 39, 0.025, True]
    ]


@pytest.mark.parametrize(("n_stays", "method"), [(240, "delong"), (100, "permutation")])
def test_fixed_scores_are_tested_without_a_fit_and_never_flipped(n_stays, method):
    risks = pd.DataFrame({"signal": A, "noise": uniform(7), "backwards": -A})[:n_stays]
    tests = beats_chance(cohort_of({"x": A[:n_stays]}, Y[:n_stays]), risks, seed=0)
    assert set(tests["method"]) == {method}
    assert tests["beats_chance"].tolist() == [True, False, False]


def test_a_shuffle_moves_whole_patients_within_their_fold():
    outcome, folds = PATIENT % 3 == 0, PATIENT % 2
    cohort = cohort_of({"x": A}, outcome, patients=PATIENT, weights=1 + outcome)
    shuffled = _shuffled(cohort, folds, np.random.default_rng(0))
    assert (shuffled.outcome != outcome).any()
    assert (shuffled.stays.groupby("patient")["outcome"].nunique() == 1).all()
    assert list(np.bincount(folds, shuffled.outcome)) == list(np.bincount(folds, outcome))
    assert list(shuffled.weights) == list(1 + shuffled.outcome)
