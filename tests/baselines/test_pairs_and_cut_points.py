import numpy as np
import pytest
from scipy.special import expit

from sepsimart.python_assets.analyses.baselines.cut_points import cut_point_aurocs, cut_point_bands
from sepsimart.python_assets.analyses.baselines.pairs import marker_pairs
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.support.cohorts import cohort_of, design_of

pytestmark = pytest.mark.filterwarnings("error")

GCS = cohort_of(
    {"gcs": np.repeat([8, 12, 13, 14, 15, 15], [4, 2, 3, 5, 5, 21])}, np.repeat([1, 0] * 3, [4, 2, 3, 5, 5, 21])
)


def test_bands_by_hand():
    bands = cut_point_bands(GCS, {"gcs": [5, 12, 14]})
    assert set(bands.columns) == set(declared_tables()["cut_point_bands"].column_names)
    assert bands["label"].tolist() == ["≤ 5", "> 5 to 12", "> 12 to 14", "> 14"]
    assert bands[["n_stays", "n_events"]].values.tolist() == [[0, 0], [6, 4], [8, 3], [26, 5]]
    np.testing.assert_allclose(bands["event_rate"], [np.nan, 4 / 6, 3 / 8, 5 / 26])
    assert bands["note"].notna().tolist() == [True, False, False, False]
    # R: prop.test(4, 6, correct = FALSE)$conf.int
    assert bands.loc[1, ["ci_low", "ci_high"]].tolist() == pytest.approx([0.2999933, 0.9032286], abs=1e-7)


def test_a_cuts_auroc_is_the_mean_of_its_sensitivity_and_specificity():
    cuts = cut_point_aurocs(GCS, {"gcs": [12, 14]})
    assert set(cuts.columns) == set(declared_tables()["cut_point_aurocs"].column_names)
    assert cuts["auroc"].tolist() == pytest.approx([(4 / 12 + 26 / 28) / 2, (7 / 12 + 21 / 28) / 2])
    assert cuts["marker_auroc"].tolist() == pytest.approx([(4 * 28 + 3 * 26 + 5 * 21 / 2) / (12 * 28)] * 2)


def test_the_bad_side_follows_the_declared_direction_even_against_the_data():
    cohort = cohort_of({"lactate": [1, 1, 5, 5], "sodium": [125, 140, 140, 155]}, [1, 1, 0, 0])
    cuts = cut_point_aurocs(cohort, {"lactate": [2], "sodium": [130, 150]})
    assert cuts[["bad_side", "auroc"]].values.tolist() == [["above", 0], ["at_or_below", 0.75], ["above", 0.25]]


def test_a_value_a_rounding_error_above_a_cut_point_is_on_it():
    cohort = cohort_of({"lactate": [0.1 + 0.2, 0.31]}, [0, 1])
    assert cut_point_bands(cohort, {"lactate": [0.3]})["n_stays"].tolist() == [1, 1]


def test_a_marker_that_nobody_has_gives_nulls_with_notes():
    cohort = cohort_of({"a": range(20), "b": range(20), "never": np.nan}, [0, 1] * 10)
    cut = cut_point_aurocs(cohort, {"never": [1]}).iloc[0]
    pair = marker_pairs(cohort, design_of(cohort), [("a", "never")], seed=0).iloc[0]
    assert cut[["auroc", "marker_auroc", "p_value"]].isna().all()
    assert pair[["spearman_rho", "p_value", "auroc_a", "auroc_together"]].isna().all()
    assert cut["note"]
    assert pair["note"]


def test_spearman_agrees_with_r_and_repeated_stays_do_not_shrink_its_p_value():
    # R: x <- 1:20; cor.test(x, (x * 7) %% 11 + x %/% 3, method = "spearman", exact = FALSE)
    x = np.repeat(np.arange(1, 21), 2)
    cohort = cohort_of({"a": x, "b": x * 7 % 11 + x // 3}, x % 2, patients=x)
    pairs = marker_pairs(cohort, design_of(cohort), [("a", "b")], seed=0)
    assert set(pairs.columns) == set(declared_tables()["marker_pairs"].column_names)
    assert pairs.loc[0, ["spearman_rho", "p_value"]].tolist() == pytest.approx([0.4739816296, 0.0347501264])


def test_an_independent_marker_adds_to_a_pair_and_a_redundant_one_does_not():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 1500))
    markers = {"a": a, "b": np.where(np.arange(1500) < 100, np.nan, b), "echo": a + rng.normal(size=1500)}
    cohort = cohort_of(markers, rng.random(1500) < expit(a + b))
    pairs = marker_pairs(cohort, design_of(cohort, repetitions=2), [("a", "b"), ("a", "echo")], seed=0)
    gain = pairs["auroc_together"] - pairs["auroc_a"]
    assert pairs["n_stays"].tolist() == [1400, 1500]
    assert gain[0] > 0.05
    assert gain[1] == pytest.approx(0, abs=0.01)


def test_copies_of_a_patients_stay_do_not_narrow_a_bands_interval():
    thrice = GCS.take(np.repeat(np.arange(len(GCS)), 3))
    once, repeated = (cut_point_bands(cohort, {"gcs": [12, 14]})[["ci_low", "ci_high"]] for cohort in (GCS, thrice))
    np.testing.assert_allclose(repeated, once)


def test_a_pair_says_when_it_is_fitted_on_a_sample():
    values = np.random.default_rng(0).lognormal(size=(2, 20_001))
    cohort = cohort_of({"urea": values[0], "crp": values[1]}, np.arange(20_001) % 2)
    [note] = marker_pairs(cohort, design_of(cohort, folds=2), [("urea", "crp")], seed=1)["note"]
    assert "seeded sample" in note
