import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from sepsimart.python_assets.analyses.evaluation.comparisons import holm, planned_pairs
from sepsimart.python_assets.analyses.evaluation.evaluate import Evaluation
from sepsimart.python_assets.analyses.evaluation.subgroups import Subgroups
from sepsimart.python_assets.stats import bootstrap
from sepsimart.python_assets.stats.delong import auroc
from sepsimart.python_assets.warehouse.tables import declared_tables
from tests.support.cohorts import cohort_of
from tests.support.scores import PATIENT, A, B, Y, uniform

pytestmark = pytest.mark.filterwarnings("error")

EVERYONE = np.arange(len(Y))
# Ward "c" has one event, and the last stays have no ward.
WARD = np.where(EVERYONE < 110, "a", "b").astype(object)
WARD[[*np.flatnonzero(Y == 1)[:1], *np.flatnonzero(Y == 0)[:12]]] = "c"
WARD[-5:] = np.nan

SCORERS = pd.DataFrame(
    [
        ("first", "index", None),
        ("second", "learner", None),
        ("same", "twin", "first"),
        ("left_out", "twin", "first"),
        ("existing", "comparator", None),
        ("patchy", "marker", None),
        ("unmeasured", "marker", None),
    ],
    columns=["scorer", "kind", "twin_of"],
)


def rows_of(risk, stays=EVERYONE, repetition=1):
    rows = {"position": EVERYONE, "repetition": repetition, "risk_score": risk}
    return pd.DataFrame(rows | {"probability": expit(risk), "alert": risk > 0}).iloc[stays]


PREDICTIONS = {
    ("first", "cv"): pd.concat([rows_of(A), rows_of(A + B, repetition=2)]),
    ("first", "holdout"): rows_of(A, EVERYONE[:100]),
    ("second", "cv"): rows_of(A + uniform(7)),
    ("same", "cv"): rows_of(A),
    ("left_out", "loo"): rows_of(A),
    ("existing", "cv"): rows_of(B),
    ("patchy", "cv"): rows_of(B, EVERYONE[::2]),
}


def tables_of(predictions=PREDICTIONS, scorers=SCORERS, outcome=Y, threads=1, subgroups=("ward",), **options):
    cohort = cohort_of({"x": A}, outcome, patients=PATIENT, covariates={"ward": WARD})
    validations = {scorer: [v for s, v in predictions if s == scorer] for scorer, _ in predictions}

    def read(scorer, validation):
        return predictions.get((scorer, validation), rows_of(A, []))

    scorers = scorers.assign(probability_source="logistic_map")
    return Evaluation(cohort, scorers, validations, read, subgroups=subgroups, n_draws=60, **options).tables(threads)


@pytest.fixture(scope="module")
def tables():
    return tables_of()


def aurocs(metrics, *keys):
    return metrics.query("metric == 'auroc'").set_index([*keys, "scorer", "validation"]).sort_index()


def test_every_table_has_its_declared_columns(tables):
    for name, table in tables.items():
        assert set(table) == set(declared_tables()[name].column_names), name


def test_each_scorer_is_judged_once_in_each_of_its_validations(tables):
    found = aurocs(tables["metrics"])
    unscored = [("patchy", "holdout"), ("unmeasured", "cv"), ("unmeasured", "holdout")]
    assert list(found.index) == sorted([*PREDICTIONS, *unscored])
    assert set(found.loc[unscored, "note"]) == {"no scored stay has a known outcome"}
    assert found["estimate"]["first", "cv"] == pytest.approx((auroc(A, Y) + auroc(A + B, Y)) / 2)
    assert found["n_stays"]["first"].to_dict() == {"cv": 240, "holdout": 100}


def test_pairs_are_tested_on_shared_stays_and_corrected_within_their_family(tables):
    found = tables["comparisons"].query("validation == 'cv'").set_index(["scorer_a", "scorer_b"]).sort_index()
    assert found.loc[("first", "same"), ["family", "p_value", "p_holm"]].tolist() == ["sensitivity", 1, 1]
    patchy = found.loc["first", "patchy"]
    assert patchy["n_stays"] == 120
    assert patchy["auroc_difference"] == pytest.approx(auroc(A[::2], Y[::2]) - auroc(B[::2], Y[::2]))
    assert found.loc[("first", "unmeasured"), ["p_value", "p_holm"]].isna().all()
    for family in ("against_markers", "against_comparators"):
        tests = found[found["family"] == family]
        assert tests["p_holm"].min() == pytest.approx(2 * tests["p_value"].min())


def test_holm_agrees_with_r():
    # p.adjust(c(0.01, 0.04, NA, 0.03, 0.6, 0.005), "holm")
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.6, 0.005]))
    np.testing.assert_allclose(adjusted, [0.04, 0.09, np.nan, 0.09, 0.6, 0.025])


def test_families_follow_from_the_kinds():
    kinds = {"i": "index", "l": "learner", "b1": "baseline", "b2": "baseline", "c": "comparator", "m": "marker"}
    scorers = pd.DataFrame({"scorer": list(kinds), "kind": list(kinds.values()), "twin_of": None})
    pairs = pd.DataFrame(planned_pairs(scorers))
    assert (pairs["scorer_a"] + "-" + pairs["scorer_b"]).groupby(pairs["family"]).agg(" ".join).to_dict() == {
        "between_models": "i-l",
        "against_comparators": "i-c l-c",
        "against_markers": "i-m l-m",
        "against_baselines": "i-b1 i-b2 l-b1 l-b2",
        "between_baselines": "b1-b2 b1-c b2-c",
    }


def test_subgroups_add_up_and_one_event_gives_a_note(tables):
    found = aurocs(tables["subgroup_metrics"], "level").xs(("existing", "cv"), level=["scorer", "validation"])
    assert found[["n_stays", "n_events"]].sum().tolist() == [len(Y), Y.sum()]
    assert found["estimate"]["a"] == pytest.approx(auroc(B[WARD == "a"], Y[WARD == "a"]))
    assert found.loc["c", ["n_events", "note"]].tolist() == [1, "fewer than 10 events"]
    assert found.loc["c", ["estimate", "ci_low", "ci_high"]].isna().all()
    assert tables["subgroup_comparisons"].query("level == 'c'")["p_value"].isna().all()


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        ([1, 0, 0, np.nan], {"0": 2, "1": 1, None: 1}),
        (range(1, 10), {"up to 3": 3, "above 3, up to 6": 3, "above 6": 3}),
        ([*range(6), *[9] * 20], {"up to 5": 6, "above 5": 20}),
        ([np.nan] * 3, {None: 3}),
    ],
)
def test_a_number_is_cut_into_its_values_or_its_thirds(values, sizes):
    subgroups = Subgroups.of("age", pd.Series(values, dtype=float))
    assert dict(zip(subgroups.levels, np.bincount(subgroups.level_of_stay), strict=True)) == sizes


def test_results_depend_on_neither_threads_nor_row_order(tables):
    shuffled = {key: rows.sample(frac=1, random_state=0) for key, rows in PREDICTIONS.items()}
    for name, table in tables_of(shuffled, SCORERS[::-1], threads=3).items():
        pd.testing.assert_frame_equal(table, tables[name], check_exact=True)


def test_a_scorers_metrics_do_not_depend_on_the_other_scorers(tables):
    alone = tables_of({("existing", "cv"): rows_of(B)}, SCORERS.query("scorer == 'existing'"), subgroups=())
    among_others = tables["metrics"].query("scorer == 'existing'").reset_index(drop=True)
    pd.testing.assert_frame_equal(alone["metrics"], among_others, check_dtype=False)


@pytest.mark.parametrize(("n_known", "note"), [(0, "no scored stay has a known outcome"), (15, "fewer than 10 events")])
def test_an_external_cohort_with_few_outcomes_gets_notes(n_known, note):
    predictions = {("first", "external"): rows_of(A), ("second", "external"): rows_of(B)}
    tables = tables_of(predictions, SCORERS[:2], np.where(n_known > EVERYONE, Y, np.nan))
    assert set(tables["metrics"]["note"]) == set(tables["comparisons"]["note"]) == {note}
    assert tables["metrics"]["estimate"].isna().all()
    assert tables["curve_points"].empty


def test_a_large_cohort_gets_analytic_intervals(monkeypatch):
    monkeypatch.setattr(bootstrap, "MAX_BOOTSTRAP_STAYS", len(Y) - 1)
    methods = tables_of(subgroups=())["metrics"].query("scorer == 'second'").set_index("metric")["ci_method"]
    assert methods[["auroc", "auprc", "f1", "brier"]].tolist() == ["delong_clustered", "delta", "delta", "delta"]


def test_ten_events_that_a_holdout_divides_are_still_cross_validated():
    outcome = np.where((Y == 1) & (Y.cumsum() > 10), np.nan, Y)
    held_out = np.where(Y == 1, Y.cumsum() > 7, EVERYONE % 3 == 0)
    training = ~held_out & ~np.isnan(outcome)
    predictions = {
        (scorer, validation): rows_of(risk, stays)
        for scorer, risk in (("first", A), ("second", B))
        for validation, stays in (("cv", training), ("holdout", held_out))
    }
    tables = tables_of(predictions, SCORERS[:2], outcome, fitted_on=training)
    found = aurocs(tables["metrics"]).loc["first"]
    assert found["estimate"]["cv"] == pytest.approx(auroc(A[training], Y[training]))
    assert found["n_events"].to_dict() == {"cv": 7, "holdout": 3}
    assert found["note"]["holdout"] == "fewer than 10 events"
    assert tables["comparisons"].set_index("validation")["p_value"].notna().to_dict() == {"cv": True, "holdout": False}
    assert tables["subgroup_metrics"]["estimate"].isna().all()
