import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.analyses.index.strata import outcome_by_quintile, outcome_by_tier
from sepsimart.python_assets.analyses.index.taxonomy import tipping_taxonomy, tipping_test


def stays_of(groups):
    """Tipping markers, outcomes, patients and weights from {marker: (events, stays)}."""
    tipping = [marker for marker, (_, n) in groups.items() for _ in range(n)]
    outcome = np.concatenate([np.arange(n) < events for events, n in groups.values()]).astype(float)
    return tipping, outcome, np.arange(len(outcome)), np.ones(len(outcome))


def test_quintile_one_has_the_lowest_index():
    bei = np.linspace(1, 0, 100)
    table = outcome_by_quintile(bei, (bei < 0.3).astype(float), np.arange(100), np.ones(100))
    assert table["quintile"].tolist() == [1, 2, 3, 4, 5]
    assert table["n_stays"].tolist() == [20] * 5
    assert table["n_events"].tolist() == [20, 10, 0, 0, 0]
    assert table["ratio_to_cohort"].iloc[0] == pytest.approx(1 / 0.3)


def test_equal_scores_share_a_quintile_and_the_empty_ones_say_so():
    table = outcome_by_quintile(np.full(10, 0.5), np.arange(10) % 2.0, np.arange(10), np.ones(10))
    assert table["n_stays"].tolist() == [0, 0, 10, 0, 0]
    assert table["event_rate"].isna().equals(table["note"].notna())


def test_stays_without_an_index_get_their_own_row_so_that_the_rows_add_up():
    bei, outcome = np.array([0.1, 0.9, np.nan]), np.array([1.0, 0, 1])
    tiers = outcome_by_tier(["very_low", "sufficient", None], bei, outcome, np.arange(3), np.ones(3))
    assert tiers["energy_tier"].tolist() == ["very_low", "at_risk", "sufficient", None]
    for table in (tiers, outcome_by_quintile(bei, outcome, np.arange(3), np.ones(3))):
        assert (table["n_stays"].sum(), table["n_events"].sum()) == (3, 2)


def test_taxonomy_tiers_at_their_edges():
    groups = {"a": (8, 20), "b": (39, 100), "c": (5, 20), "d": (4, 19), "e": (4, 20), None: (0, 21)}
    table = tipping_taxonomy(*stays_of(groups), markers=list("abcdef"))
    assert table["marker"].tolist() == [*"abcdef", None]
    assert table["tier"].tolist() == ["KILL", "MODERATE", "MODERATE", "NOISE", "BENIGN", None, "BENIGN"]
    assert table["is_stable"].tolist() == [True, True, True, False, True, False, True]
    assert table["ratio_to_cohort"][0] == pytest.approx(0.4 / 0.3)
    assert table["note"].notna().tolist() == [False] * 5 + [True, False]


def test_copies_of_a_patient_narrow_no_interval_and_lower_no_p_value():
    tipping, outcome, patients, weights = stays_of({"a": (8, 20), "b": (0, 10), None: (3, 20)})
    copies = (tipping * 3, np.tile(outcome, 3), np.tile(patients, 3), np.tile(weights, 3))
    once, thrice = (
        tipping_taxonomy(tipping, outcome, patients, weights, ["a", "b"]),
        tipping_taxonomy(*copies, ["a", "b"]),
    )
    pd.testing.assert_frame_equal(once[["ci_low", "ci_high"]], thrice[["ci_low", "ci_high"]])
    assert (
        tipping_test(*copies, seed=1)["p_value"][0]
        == tipping_test(tipping, outcome, patients, weights, seed=1)["p_value"][0]
    )


def test_permutation_test_agrees_with_r():
    # set.seed(1); chisq.test(cbind(c(8, 2, 3), c(12, 8, 17)), simulate.p.value = TRUE, B = 1e6)
    row = tipping_test(*stays_of({"a": (8, 20), "b": (2, 10), None: (3, 20)}), seed=1).iloc[0]
    assert row["chi_square"] == pytest.approx(3.482328482, abs=1e-6)
    assert row["p_value"] == pytest.approx(0.2324, abs=0.015)


@pytest.mark.parametrize("groups", [{"a": (3, 9)}, {"a": (0, 5), "b": (0, 5)}, {None: (0, 0)}])
def test_a_test_that_cannot_be_made_has_a_note(groups):
    row = tipping_test(*stays_of(groups), seed=1).iloc[0]
    assert np.isnan(row["p_value"])
    assert row["note"]


def test_no_stays_give_empty_strata():
    tipping, outcome, patients, weights = stays_of({None: (0, 0)})
    assert tipping_taxonomy(tipping, outcome, patients, weights, ["a"])["n_stays"].tolist() == [0, 0]
    assert outcome_by_quintile(outcome, outcome, patients, weights)["n_stays"].tolist() == [0] * 5
