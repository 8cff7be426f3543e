import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.analyses.robustness import variants as variants_module
from sepsimart.python_assets.analyses.robustness.scorers import ImputedIndex, IndexVariant, IndexWithout
from sepsimart.python_assets.analyses.robustness.stability import changes, count_changes
from sepsimart.python_assets.analyses.robustness.variants import Variants, stack_tables
from sepsimart.python_assets.scorers.index.model import fit_index
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex, out_of_sample_index
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.study.settings import IndexSettings
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.support.cohorts import cohort_of, design_of

pytestmark = pytest.mark.filterwarnings("error")
SETTINGS = IndexSettings()
N = 90


def synthetic_cohort(gaps=None):
    """Two stays a patient. Lactate is missing in a third, unless other gaps are given."""
    rng = np.random.default_rng(0)
    illness = rng.normal(size=N)
    markers = pd.DataFrame({name: np.exp(1 + illness + rng.normal(size=N)) for name in ("crp", "lactate", "urea")})
    for name, rows in ({"lactate": np.arange(N) % 3 == 0} if gaps is None else gaps).items():
        markers.loc[rows, name] = np.nan
    outcome = illness + rng.normal(size=N) > 0
    return cohort_of(markers, outcome, patients=np.arange(N) // 2)


def variants_of(cohort, holdout=None):
    design = design_of(cohort, folds=3, holdout=holdout)
    primary = out_of_sample_index(validate(EntropyIndex(), cohort, design), cohort)
    return Variants(cohort, design, primary, min_events=10)


@pytest.fixture(scope="module")
def tables():
    variants = variants_of(synthetic_cohort(), holdout=np.arange(N) >= 76)
    return stack_tables([variants.on_folds(SETTINGS, seed=1, n_imputations=3), variants.leave_one_out(EntropyIndex())])


def test_every_variant_fills_its_declared_tables(tables):
    assert len(tables) == 8
    for name, rows in tables.items():
        assert set(rows.columns) == set(declared_tables()[name].column_names), name
    assert tables["robustness_variants"].set_index("variant")["n_stays"].to_dict() == {
        "imputed": 90,
        "complete_case": 60,
        "percentile": 90,
        "without:crp": 90,
        "without:lactate": 90,
        "without:urea": 90,
        "leave_one_out": 76,
    }
    assert set(tables["robustness_scorers"][["kind", "twin_of"]].itertuples(index=False)) == {("twin", "bei")}


def test_predictions_and_taxonomies_add_up_to_each_variants_stays(tables):
    variants = tables["robustness_variants"]
    scored = tables["robustness_predictions"].groupby("scorer")["risk_score"].count()
    assert scored.to_dict() == variants.set_index("scorer")["n_stays"].to_dict()
    totals = (
        tables["robustness_taxonomy"].groupby(["variant", "imputation"], dropna=False)[["n_stays", "n_events"]].sum()
    )
    assert len(totals) == 3 + 5
    expected = variants.set_index("variant").loc[totals.index.get_level_values("variant"), totals.columns]
    np.testing.assert_array_equal(totals, expected)


def test_a_stays_share_of_changes_agrees_with_the_imputations_counts(tables):
    by_imputation = tables["robustness_stability"].query("variant == 'imputed'")["share_tipping_marker_changed"]
    by_stay = tables["robustness_stays"]["share_tipping_marker_changed"]
    assert 0 < by_stay.mean() == pytest.approx(by_imputation.mean())
    assert by_stay[::3].mean() > by_stay[1::3].mean()


def test_leave_one_out_leaves_out_the_whole_patient_and_the_holdout(tables):
    cohort = synthetic_cohort()
    values = cohort.markers.to_numpy()
    fit = fit_index(values[2:76], cohort.outcome[2:76], cohort.panel, SETTINGS)
    left_out = tables["robustness_predictions"].query("validation == 'loo'")
    assert left_out.loc[[0, 1], "risk_score"].tolist() == pytest.approx(1 - fit.bei(values[:2]))


def test_leave_one_out_has_a_limit(monkeypatch):
    monkeypatch.setattr(variants_module, "MAX_LEAVE_ONE_OUT_STAYS", N - 1)
    assert list(variants_of(synthetic_cohort()).leave_one_out(EntropyIndex())) == ["robustness_variants"]


def test_leaving_a_marker_out_equals_a_panel_without_it():
    cohort = synthetic_cohort()
    smaller = cohort.with_markers(cohort.markers.drop(columns="lactate"))
    variant, index = IndexWithout(marker="lactate"), EntropyIndex()
    np.testing.assert_allclose(
        variant.risk_score(variant.fit(cohort), cohort), index.risk_score(index.fit(smaller), smaller)
    )
    assert variant.fit(cohort).tier_cuts == pytest.approx(index.fit(smaller).tier_cuts)


def test_imputation_never_sees_the_held_out_stays():
    cohort, variant = synthetic_cohort(), ImputedIndex(settings=SETTINGS, seed=1, n_imputations=2)
    design = design_of(cohort, folds=2)
    stay, *neighbours = np.flatnonzero((design.folds[0] == 1) & cohort.markers["lactate"].isna())
    altered = cohort.markers.copy()
    altered.loc[neighbours, ["lactate", "urea"]] = 30.0
    before, after = (
        validate(variant, stays, design).predictions["risk_score"] for stays in (cohort, cohort.with_markers(altered))
    )
    assert before[stay] == after[stay]
    assert before[neighbours[0]] != after[neighbours[0]]


def test_no_complete_cases_give_a_note_and_no_scorer():
    cohort = synthetic_cohort({"lactate": np.arange(N) % 2 == 0, "urea": np.arange(N) % 2 == 1})
    tables = variants_of(cohort).refitted("complete_case", IndexVariant(analysis_set="complete_case"))
    assert list(tables) == ["robustness_variants"]
    row = tables["robustness_variants"].iloc[0]
    assert (row["n_stays"], row["scorer"]) == (0, None)
    assert row["note"].startswith("not run: fewer than 10 events")


def test_without_gaps_nothing_is_imputed_and_complete_cases_change_nothing():
    variants = variants_of(synthetic_cohort({}))
    assert list(variants.imputed(ImputedIndex(settings=SETTINGS, seed=1))) == ["robustness_variants"]
    stability = variants.refitted("complete_case", IndexVariant(analysis_set="complete_case"))["robustness_stability"]
    assert stability.filter(like="_changed").iloc[0].tolist() == [0] * 6


def test_changes_by_hand():
    columns = ["tipping_marker", "energy_tier", "taxonomy_tier"]
    primary = [
        ("a", "very_low", "KILL"),
        ("a", "at_risk", "KILL"),
        (None, "sufficient", "BENIGN"),
        ("b", None, "NOISE"),
    ]
    variant = [("b", "very_low", "KILL"), ("c", "very_low", "NOISE"), (None, "sufficient", "BENIGN")]
    counts = count_changes(changes(pd.DataFrame(variant, columns=columns), pd.DataFrame(primary, columns=columns)))
    assert counts.filter(regex="^n_").iloc[0].to_dict() == {
        "n_tipping_marker_changed": 2,
        "n_energy_tier_changed": 1,
        "n_taxonomy_tier_changed": 1,
        "n_kill": 2,
        "n_kill_lost": 1,
        "n_stays": 3,
    }
    assert counts.loc[0, "share_kill_lost"] == 0.5
