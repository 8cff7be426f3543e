import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsimart.python_assets.stats.quantiles import nearest_points, rounded_quantiles, split_points, varies_enough


def quantiles_of(values, patients=None):
    values = np.asarray(values, dtype=float)
    return rounded_quantiles(values, np.arange(len(values)) if patients is None else np.asarray(patients))


@given(st.integers(0, 2**32), st.integers(10, 600), st.sampled_from([-1, 0, 1, 12]), st.integers(1, 6))
def test_each_quantile_lies_in_a_band_of_ten_patients_whatever_the_row_order(seed, n_patients, decimals, most_stays):
    rng = np.random.default_rng(seed)
    patients = np.repeat(np.arange(n_patients), rng.integers(1, most_stays + 1, n_patients))
    values = np.round(rng.lognormal(3, 1, len(patients)) - 20, decimals)
    found, order = quantiles_of(values, patients), np.argsort(values)
    assert found.counts.sum() == len(values)
    assert (np.diff(found.values) > 0).all()
    for value, band in zip(found.values, np.split(order, np.cumsum(found.counts)[:-1]), strict=True):
        assert len(set(patients[band])) >= 10
        assert values[band].min() <= value <= values[band].max()
    assert decimals < 12 or not np.isin(found.values, values).any()
    assert varies_enough(values, patients) <= bool(len(split_points(values, patients)))
    shuffled = rng.permutation(len(values))
    assert quantiles_of(values[shuffled], patients[shuffled]).values.tolist() == found.values.tolist()


def test_by_hand():
    # The quartiles of the two bands are 7.121 and 7.171, and 26 and 71.
    values = [*(7.1 + np.arange(10) / 100 + 0.001), *(8 + 9 * np.arange(10.0)), np.nan]
    assert quantiles_of(values).values.tolist() == [7.15, 50]


def test_neither_an_outlier_nor_one_patients_many_stays_moves_a_quantile():
    assert quantiles_of([2] * 50 + [7.3]).values.tolist() == [2]
    values = [*range(20), *[99.9] * 40]
    assert quantiles_of(values).values[-1] == 99.9
    assert quantiles_of(values, [*range(20), *[20] * 40]).values[-1] < 20


@pytest.mark.parametrize("values", [[], [np.nan] * 20, range(9)])
def test_under_ten_patients_have_no_quantile(values):
    assert not len(quantiles_of(list(values)).values)


def test_a_cut_between_common_values_still_parts_the_same_stays():
    values = np.repeat([3.0, 14, 15], 20)
    points = split_points(values, np.arange(60))
    assert nearest_points(np.array([3.1, 14, 14.9]), points, values) == pytest.approx([8.5, 8.5, 14.5])
