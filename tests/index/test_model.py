"""The index in NumPy, against hand calculations and libraries."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr
from sklearn.metrics import mutual_info_score

from sepsimart.python_assets.scorers.index.energy import distance_or_value
from sepsimart.python_assets.scorers.index.model import fit_index
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex
from sepsimart.python_assets.scorers.index.weights import marker_signals
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.study.catalogue import Marker, catalogue
from sepsimart.python_assets.study.settings import IndexSettings
from tests.support.cohorts import cohort_of, design_of
from tests.support.studies import plain_stays


def fit(columns, outcome, **settings):
    cohort = cohort_of(columns, outcome)
    return fit_index(cohort.markers.to_numpy(), cohort.outcome, cohort.panel, IndexSettings(**settings))


def random_columns(seed, n_stays=60):
    rng = np.random.default_rng(seed)
    columns = pd.DataFrame(np.exp(rng.normal(size=(n_stays, 5))).round(1), columns=list("abcde"))
    return columns.mask(rng.random(columns.shape) < 0.15), np.arange(n_stays) % 2


def test_a_tied_perfect_marker_keeps_its_information():
    outcome = np.repeat([1.0, 0.0], [20, 85])
    assert marker_signals(1 - outcome, outcome, "rank").mutual_information_nats == pytest.approx(0.486912709, abs=1e-9)
    assert marker_signals(1 - outcome, outcome, "quantile_edges").mutual_information_nats == pytest.approx(0)


def test_signals_agree_with_scipy_and_scikit_learn():
    rng = np.random.default_rng(0)
    energy = rng.random(100)
    outcome = (rng.random(100) > energy).astype(float)
    signals = marker_signals(energy, outcome, "rank")
    nats = mutual_info_score(pd.qcut(energy, 5, labels=False), outcome)
    assert signals == pytest.approx((nats / np.log(2), nats, spearmanr(energy, outcome).statistic))


def test_a_hand_calculation():
    # log10(x + 1) of 0, 9 and 99 is 0, 1 and 2; of 3, 7 and 15 it is evenly spaced too.
    model = fit({"crp": [0, 9, 99, 99], "gcs": [15, 15, 7, 3]}, [0, 0, 1, 1]).with_equal_weights()
    new = np.array([[9, 15], [999, 7], [np.nan, 15]])
    np.testing.assert_allclose(model.energies(new), [[0.5, 1], [0, 0.5], [np.nan, 1]])
    np.testing.assert_allclose(model.bei(new), [0.75, 0.25, np.nan])
    np.testing.assert_allclose(model.tipping_contributions(new)[1], [0.5 * (0 - 0.375), 0.5 * (0.5 - 0.625)])
    assert model.tipping_markers(new) == [None, "crp", None]


def test_readings_equally_far_from_normal_tie():
    assert distance_or_value(np.array([35.9, 38.1, 37]), catalogue()["temperature"]).tolist() == [0.1, 0.1, 0]


def test_a_marker_that_goes_below_zero_is_not_logged():
    values, marker = np.array([[-10.0], [0], [10]]), Marker("base_excess", "", "", "low_is_bad", (-30, 30))
    model = fit_index(values, np.array([1.0, 0, 0]), [marker], IndexSettings())
    assert model.bei(values).tolist() == [0, 0.5, 1]


def test_percentile_scaling_ignores_an_outlier():
    values = [*range(1, 100), 1e6]
    plain, robust = (fit({"a": values}, np.arange(100) % 2, scaling=scaling) for scaling in ("min_max", "percentile"))
    assert plain.bei(np.array([[99.0]])) > 0.5
    assert robust.bei(np.array([[99.0]])) == 0


def test_markers_without_information_have_no_weight_and_a_note():
    model = fit({"a": [1, 2, 3, 4], "b": [5, 5, 5, 5], "c": [np.nan] * 4, "d": [4, 3, 2, 1]}, [0, 0, 1, 1])
    assert model.parameters["weight"].tolist() == pytest.approx([0.5, 0, 0, 0.5])
    assert model.parameters["note"].notna().tolist() == [False, True, True, False]
    assert model.parameters["direction_agrees"].tolist() == [True, pd.NA, pd.NA, False]


def test_equal_contributions_tip_on_the_first_name():
    model = fit({"b": [1, 2, 3, 4], "a": [1, 2, 3, 4]}, [0, 0, 1, 1])
    assert model.tipping_markers(np.array([[4.0, 4.0]])) == ["a"]


def test_equal_scores_share_a_tier():
    values = np.array([1.0, 1, 1, 1, 1, 2, 3, 4, 5])
    model = fit({"a": values}, values > 2)
    assert model.tiers(model.bei(values[:, None])) == ["at_risk"] * 6 + ["very_low"] * 3


@given(st.integers(0, 10_000))
def test_scores_are_shares_and_do_not_depend_on_the_batch(seed):
    columns, outcome = random_columns(seed)
    model, values = fit(columns, outcome), columns.to_numpy()
    together = model.bei(values)
    assert model.parameters["weight"].sum() == pytest.approx(1)
    assert np.array_equal(np.isnan(together), columns.count(axis=1) < 3)
    assert 0 <= np.nanmin(together) <= np.nanmax(together) <= 1
    np.testing.assert_array_equal([model.bei(row[None])[0] for row in values[:5]], together[:5])
    assert not (model.bei(values * 1.5) > together).any()


def test_a_held_out_stay_does_not_inform_its_fold():
    stays = plain_stays()
    cohort = cohort_of(stays[["lactate", "gcs", "sodium"]], stays["died"])
    design = design_of(cohort)
    changed = cohort.markers.copy()
    changed.loc[0] = [3, 39.0, 190]
    before, after = (validate(EntropyIndex(), version, design) for version in (cohort, cohort.with_markers(changed)))
    own_fold = design.folds[0, 0]
    for (_, first, rows), (_, second, _) in zip(before.held_out, after.held_out, strict=True):
        assert first.parameters.equals(second.parameters) == rows[0]
    neighbours = f"fold == {own_fold} and stay_id != 's0000000'"
    pd.testing.assert_frame_equal(before.predictions.query(neighbours), after.predictions.query(neighbours))
