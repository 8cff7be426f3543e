"""Training distributions, the drift statistics, and the search for a wrong unit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepsimart.python_assets.analyses.drift.distribution import Distribution, distribution_tables, restore_distributions
from sepsimart.python_assets.analyses.drift.latest import latest_by_arrival, latest_by_date
from sepsimart.python_assets.analyses.drift.stability import drift_tables, missing_rate_change, stability_index
from sepsimart.python_assets.analyses.drift.unit_shift import unit_factor
from sepsimart.python_assets.study.catalogue import catalogue
from tests.frozen.hospital import MARKERS, stays


def learned(values, name="urea"):
    return Distribution.learn("marker", name, np.asarray(values, dtype=float), np.arange(len(values)))


def recounted(training, values):
    return training.recount(np.asarray(values, dtype=float), np.arange(len(values)))


def drift_between(training, current):
    pairs = []
    for name in (*MARKERS, "age", "sex"):
        before, after = (side[name].to_numpy() for side in (training, current))
        one = Distribution.learn("marker" if name in MARKERS else "covariate", name, before, np.arange(len(before)))
        pairs.append((one, one.recount(after, np.arange(len(after)))))
    return drift_tables({"all": pairs})["drift"]


def flagged(drift):
    return drift.loc[drift["drifted"].fillna(False), ["name", "statistic"]].to_numpy().tolist()


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 60)), min_size=1, max_size=300))
def test_each_bin_holds_ten_patients(rows):
    values, patients = np.array(rows).T
    one = Distribution.learn("marker", "gcs", values.astype(float), patients)
    assert (one.n_observed, len(one.counts) <= 10) == (len(values), True)
    if len(one.edges):
        assert pd.Series(patients).groupby(np.searchsorted(one.edges, values)).nunique().min() >= 10


def test_edges_and_the_median_give_no_value_away():
    values = np.random.default_rng(0).lognormal(5, 1, 201)
    one, nudged = learned(values), learned(values * (1 + 1e-6))
    assert (len(one.edges), one.edges.tolist()) == (9, nudged.edges.tolist())
    assert one.median == float(f"{np.sort(values)[95:106].mean():.3g}")


@pytest.mark.parametrize(
    ("counts", "levels", "in_bins"),
    [
        ({"m": 30, "f": 40}, ("f", "m"), [40, 30, 0]),
        ({"m": 30, "f": 40, "x": 2}, ("f",), [40, 32]),
        ({"m": 30, "x": 6, "y": 6}, ("m",), [30, 12]),
        ({"x": 6, "y": 6}, (), [12]),
    ],
)
def test_no_bin_of_a_category_tells_of_a_rare_level(counts, levels, in_bins):
    values = np.repeat(list(counts), list(counts.values())).astype(object)
    one = Distribution.learn("covariate", "sex", values, np.arange(len(values)))
    assert (one.levels, one.counts.tolist()) == (levels, in_bins)


def test_a_marker_with_ties_at_the_top_still_has_bins():
    assert learned([15] * 85 + [14] * 10 + [3] * 5).counts.tolist() == [15, 85]


def test_the_tables_give_the_distributions_back():
    originals = [learned(np.arange(100)), learned([1, 2, np.nan], "gcs")]
    originals.append(Distribution.learn("covariate", "sex", stays(50, seed=0)["sex"].to_numpy(), np.arange(50)))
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
    for current, expected in ((large, [["sbp", "psi"], ["sodium", "missing_rate_change"]]), (small, [])):
        changed = current.eval("sbp = sbp + 8").eval("resp_rate = resp_rate + 1")
        drift = drift_between(training, changed.assign(sodium=changed["sodium"].mask(changed.index % 6 == 0)))
        assert flagged(drift) == expected


def test_covariates_and_categories_drift_too():
    training, current = stays(1000, seed=0), stays(300, seed=1)
    assert flagged(drift_between(training, current.eval("age = age + 10"))) == [["age", "psi"]]
    for sex in ("F", current["sex"].replace("M", "male")):
        assert flagged(drift_between(training, current.assign(sex=sex))) == [["sex", "psi"]]


def test_the_stopped_feed_of_a_rare_marker():
    training = stays(5000, seed=0)
    training.loc[400:, "ferritin"] = np.nan
    current = stays(500, seed=1).assign(ferritin=np.nan)
    assert flagged(drift_between(training, current)) == [["ferritin", "missing_rate_change"]]


def test_the_latest_stays_by_date():
    busy, quiet = np.repeat(np.arange(100.0), 10), np.arange(0.0, 1000, 10)
    assert set(busy[latest_by_date(busy)]) == set(range(70, 100))
    assert quiet[latest_by_date(quiet)].tolist() == quiet[50:].tolist()
    mistyped = np.r_[busy, 30_000, np.nan]
    assert latest_by_date(mistyped).tolist() == [False] * 700 + [True] * 301 + [False]
    assert not latest_by_date(np.array([np.nan])).any()


@pytest.mark.parametrize(
    ("sizes", "taken"), [([300, 80], [0, 80]), ([300, 40], [10, 40]), ([5, 5], [5, 5]), ([0], [0])]
)
def test_the_latest_stays_by_release(sizes, taken):
    arrivals = np.r_[[np.nan] * 100, np.repeat(np.arange(len(sizes)), sizes)]
    assert np.bincount(arrivals[latest_by_arrival(arrivals)].astype(int), minlength=len(sizes)).tolist() == taken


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
        ("presepsin", 1000, 1000),
        ("urea", 1, 1),
        ("urea", 1.4, 1),
        ("lactate", 2.801, 1),
    ],
)
def test_only_a_known_unit_factor_is_found(n_stays, marker, times, found):
    training, values = learned(stays(1000, seed=0)["urea"], marker), stays(n_stays, seed=1)["urea"].to_numpy()
    assert unit_factor(
        training, marker if marker in catalogue() else None, values * times, np.arange(n_stays)
    ) == pytest.approx(found)


def test_a_factor_that_does_not_restore_the_distribution_is_no_unit():
    training = learned(stays(1000, seed=0)["urea"])
    narrow = np.random.default_rng(0).normal(training.median * 2.801, 3, 500)
    assert unit_factor(training, "urea", narrow, np.arange(500)) == 1
