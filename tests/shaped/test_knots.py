import numpy as np
import pytest
from scipy.stats import norm

from sepsimart.python_assets.scorers.shaped.knots import place_knots


def knots_of(values, patients=None):
    values = np.asarray(values, dtype=float)
    return place_knots(values, np.arange(len(values)) if patients is None else np.asarray(patients))


@pytest.mark.parametrize("n", [10, 37, 200, 5000, 100_000])
@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_knots_are_few_ascending_and_stand_for_five_stays_each(n, decimals):
    values = np.round(np.random.default_rng(n).lognormal(3, 1, n), decimals)
    knots = knots_of(values)
    assert 2 <= len(knots.values) <= 64
    assert (np.diff(knots.values) > 0).all()
    assert knots.counts.min() >= 5
    assert knots.counts.sum() == n
    assert np.average(knots.values, weights=knots.counts) == pytest.approx(values.mean())


def test_no_knot_is_one_stays_value():
    values = np.random.default_rng(0).normal(size=80)
    assert not np.isin(knots_of(values).values, values).any()


def test_one_patients_many_stays_make_no_knot_of_their_own():
    values, patients = [*range(20), *[99] * 8], [*range(20), *[20] * 8]
    assert knots_of(values).values[-1] == 99
    assert knots_of(values, patients).values[-1] < 99


def test_a_common_value_is_a_knot_of_its_own_with_the_normal_score_of_its_average_rank():
    knots = knots_of([3, 4, 8, 12, 13, *[15] * 95, np.nan])
    assert knots.values.tolist() == [8, 15]
    assert knots.normal_scores(knots.values) == pytest.approx(norm.ppf([0.025, 0.525]))


@pytest.mark.parametrize("rare", [-1, 1])
def test_a_rare_value_at_either_end_of_a_large_cohort_keeps_its_knot(rare):
    assert sorted(knots_of([0] * 50_000 + [rare] * 6).values) == sorted([0, rare])


@pytest.mark.parametrize("values", [[], [np.nan] * 20, [7] * 20, range(9), [0] * 50 + [1] * 4, [0.3, 0.1 + 0.2] * 20])
def test_too_little_variety_gives_no_knots(values):
    assert knots_of(list(values)) is None
