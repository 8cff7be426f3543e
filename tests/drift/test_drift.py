"""Training distributions, the drift statistics, and the search for a wrong unit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsimart.python_assets.drift.distribution import Distribution, distribution_tables, restore_distributions
from sepsimart.python_assets.drift.stability import drift_tables, missing_rate_change, stability_index
from sepsimart.python_assets.drift.unit_shift import unit_factor
from tests.frozen.hospital import MARKERS, stays


def learned(values, name="urea"):
    return Distribution.learn("marker", name, np.asarray(values, dtype=float), np.arange(len(values)))


def recounted(training, values):
    return training.recount(np.asarray(values, dtype=float), np.arange(len(values)))


def drift_between(training, current):
    distributions = [learned(training[name], name) for name in MARKERS]
    return drift_tables([(one, recounted(one, current[one.name])) for one in distributions])["drift"]


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 60)), min_size=1, max_size=300))
def test_each_bin_holds_ten_patients_and_no_edge_is_a_value(rows):
    values, patients = np.array(rows).T
    one = Distribution.learn("marker", "gcs", values.astype(float), patients)
    assert (one.n_observed, len(one.counts) <= 10) == (len(values), True)
    assert not np.isin(one.edges, values).any()
    if len(one.edges):
        assert pd.Series(patients).groupby(np.searchsorted(one.edges, values)).nunique().min() >= 10


def test_a_marker_with_ties_at_the_top_still_has_bins():
    assert learned([15] * 85 + [14] * 10 + [3] * 5).counts.tolist() == [15, 85]


def test_the_tables_give_the_distributions_back():
    originals = [learned(np.arange(100)), learned([1, 2, np.nan], "gcs")]
    for original, restored in zip(
        originals, restore_distributions(*distribution_tables(originals).values()), strict=True
    ):
        np.testing.assert_equal(vars(restored), vars(original))


def test_the_index_by_hand():
    training = learned([0] * 5000 + [1] * 5000)
    shift = stability_index(training, recounted(training, [0] * 2000 + [1] * 8000))
    assert shift.value == pytest.approx(-0.3 * np.log(0.2 / 0.5) + 0.3 * np.log(0.8 / 0.5), rel=1e-3)


def test_the_missing_rate_has_fishers_p_value():
    # Fisher's tea tasting: 34 of the 70 ways to choose four cups are as extreme as three right.
    training = learned([np.nan, 1, 1, 1])
    assert missing_rate_change(training, recounted(training, [np.nan] * 3 + [1]))[:2] == pytest.approx((0.5, 34 / 70))


@pytest.mark.parametrize("n_stays", [30, 100, 5000])
def test_two_random_halves_flag_no_drift(n_stays):
    cohort = stays(2 * n_stays, seed=0)
    for seed in range(10):
        shuffled = cohort.sample(frac=1, random_state=seed)
        assert not drift_between(shuffled[:n_stays], shuffled[n_stays:])["drifted"].any()


def test_a_shift_is_flagged_where_it_is_both_large_and_beyond_chance():
    training, large, small = stays(20_000, seed=0), stays(20_000, seed=1), stays(12, seed=1)
    for current, flagged in ((large, [["sbp", "psi"], ["sodium", "missing_rate_change"]]), (small, [])):
        changed = current.eval("sbp = sbp + 8").eval("resp_rate = resp_rate + 1")
        drift = drift_between(training, changed.assign(sodium=changed["sodium"].mask(changed.index % 6 == 0)))
        assert drift.loc[drift["drifted"].fillna(False), ["name", "statistic"]].to_numpy().tolist() == flagged


def test_repeated_stays_are_no_more_evidence_than_their_patients():
    training, values = learned(np.arange(1000)), np.linspace(200, 999, 40)
    alone = stability_index(training, recounted(training, values))
    repeated = stability_index(training, training.recount(np.repeat(values, 20), np.repeat(np.arange(40), 20)))
    unrelated = stability_index(training, recounted(training, np.repeat(values, 20)))
    assert unrelated.p_value < 1e-50 < 1e-12 < repeated.p_value <= alone.p_value


def test_a_single_stay_gives_no_index_and_shows_no_value():
    drift = drift_between(stays(200, seed=0), stays(1, seed=1)).query("statistic == 'psi'")
    assert drift[["value", "drifted", "current_level"]].isna().all(axis=None)
    assert set(drift["note"]) == {"fewer than 10 patients have it here"}


@pytest.mark.parametrize("n_stays", [40, 5000])
@pytest.mark.parametrize(
    ("marker", "times", "found"),
    [
        ("urea", 2.801, 2.801),
        ("urea", 2.801 * 1.1, 2.801),
        ("creatinine", 1 / 88.42, 1 / 88.42),
        ("ferritin", 1000, 1000),
        ("urea", 1, 1),
        ("urea", 1.4, 1),
        ("lactate", 2.801, 1),
    ],
)
def test_only_a_known_unit_factor_is_found(n_stays, marker, times, found):
    training, values = learned(stays(1000, seed=0)["urea"], marker), stays(n_stays, seed=1)["urea"].to_numpy()
    assert unit_factor(training, values * times, np.arange(n_stays)) == pytest.approx(found)


def test_a_factor_that_does_not_restore_the_distribution_is_no_unit():
    training = learned(stays(1000, seed=0)["urea"])
    narrow = np.random.default_rng(0).normal(training.median * 2.801, 3, 500)
    assert unit_factor(training, narrow, np.arange(500)) == 1
