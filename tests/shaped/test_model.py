import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sepsimart.python_assets.scorers.index.scorers import EntropyIndex
from sepsimart.python_assets.scorers.shaped import basis, ridge
from sepsimart.python_assets.scorers.shaped.knots import place_knots
from sepsimart.python_assets.scorers.shaped.model import ShapedModel
from sepsimart.python_assets.scorers.shaped.scorer import ShapedIndex
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.stats.delong import auroc
from tests.support.cohorts import cohort_of, design_of

pytestmark = pytest.mark.filterwarnings("error")


def bent_cohort(n, seed=0, missing=0.1):
    """A synthetic cohort with a U-shaped, a rising, a reversed and an idle marker, and its true log-odds."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=(n, 4))
    truth = -1.5 + 0.7 * (np.abs(z[:, 0]) - 0.8) + 0.8 * z[:, 1] - 0.5 * z[:, 2]
    markers = pd.DataFrame({"bent": z[:, 0], "rising": np.exp(z[:, 1]), "reversed": z[:, 2], "idle": z[:, 3]})
    markers["idle"] = markers["idle"].mask(rng.random(n) < missing)
    return cohort_of(markers, rng.random(n) < expit(truth)), truth


def out_of_fold_auroc(scorer, cohort):
    predictions = validate(scorer, cohort, design_of(cohort)).predictions
    return auroc(predictions["risk_score"].to_numpy(), cohort.outcome[predictions.index])


@pytest.fixture(scope="module")
def fitted():
    return ShapedIndex().fit(bent_cohort(8000)[0])


def test_it_recovers_the_true_log_odds_of_new_stays(fitted):
    cohort, truth = bent_cohort(4000, seed=1)
    # Sampling alone gives about sqrt(16 parameters / (8,000 stays × 0.15)) = 0.12; the truth's own spread is 1.
    assert np.sqrt(np.mean((fitted.log_odds(cohort.markers) - truth) ** 2)) < 0.17


def test_the_idle_marker_is_least_important(fitted):
    importance = fitted.marker_table(bent_cohort(8000)[0].markers).set_index("marker")["importance"]
    assert importance["idle"] < 0.05 < 0.25 < importance.drop("idle").min()


def test_curves_average_zero_over_their_training_stays(fitted):
    totals = (fitted.curves["contribution"] * fitted.curves["n_stays"]).groupby(fitted.curves["marker"]).sum()
    assert totals.to_numpy() == pytest.approx(0, abs=1e-8)


def test_scoring_by_hand():
    curves = pd.DataFrame({"marker": "a", "knot": [1, 2, 3], "value": [1, 3, 7], "contribution": [-1, 0, 2]})
    markers = pd.DataFrame({"a": [0, 2, 3, 6, 99, np.nan, 2], "b": [1] * 6 + [np.nan], "c": [1] * 6 + [np.nan]})
    expected = [-3, -2.5, -2, -0.5, 0, -2, np.nan]
    np.testing.assert_array_equal(ShapedModel(-2, curves, 1).log_odds(markers), expected)


def test_its_data_restores_it_and_a_stay_scores_the_same_alone(fitted):
    markers = bent_cohort(50, seed=2)[0].markers
    data = ShapedIndex().to_data(fitted)
    restored = ShapedIndex().from_data(data | {"shaped_curves": data["shaped_curves"][::-1]})
    alone = [restored.log_odds(markers.iloc[[row]])[0] for row in range(len(markers))]
    assert alone == fitted.log_odds(markers).tolist()


def test_row_order_and_block_size_do_not_matter(monkeypatch):
    cohort, _ = bent_cohort(2500)
    expected = ShapedIndex().fit(cohort).curves
    monkeypatch.setattr(basis, "BLOCK_CELLS", 1)
    shuffled = ShapedIndex().fit(cohort.take(np.random.default_rng(0).permutation(len(cohort))))
    pd.testing.assert_frame_equal(shuffled.curves, expected, rtol=0, atol=1e-9)


def test_at_its_chosen_penalties_the_fit_is_scikit_learns(monkeypatch):
    cohort, _ = bent_cohort(600)
    values = cohort.markers.to_numpy()
    knots = [place_knots(column, cohort.patients) for column in values.T]
    shapes = [basis.marker_shapes(*pair) for pair in zip(knots, cohort.panel, strict=True)]
    design = basis.Basis(values, knots, shapes, [marker.values for marker in knots])
    monkeypatch.setattr(ridge, "TOLERANCE", 1e-9)
    weights = np.random.default_rng(0).uniform(0.2, 1, 600)
    fit = ridge.fit_ridge(design, cohort.outcome, weights)
    scaled = np.vstack([block for _, block in design.blocks()]) * np.sqrt(ridge._updated_variances(fit))
    reference = LogisticRegression(C=1, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    expected = reference.fit(scaled, cohort.outcome, weights).decision_function(scaled)
    assert design.log_odds(fit.coefficients) == pytest.approx(expected, abs=1e-6)


def test_repeating_every_stay_makes_it_no_surer():
    rng = np.random.default_rng(0)
    values, outcome = rng.normal(size=(150, 10)), rng.random(150) < 0.3
    once = cohort_of(pd.DataFrame(values).add_prefix("m"), outcome)
    rows = np.repeat(np.arange(150), 3)
    thrice = cohort_of(once.markers.iloc[rows], outcome[rows], patients=rows)
    scores = [ShapedIndex().fit(cohort).log_odds(once.markers) for cohort in (once, thrice)]
    assert scores[1] == pytest.approx(scores[0], abs=1e-6)


def test_it_beats_the_index_where_markers_bend():
    cohort, _ = bent_cohort(2000)
    assert out_of_fold_auroc(ShapedIndex(), cohort) > out_of_fold_auroc(EntropyIndex(), cohort) + 0.05


def test_on_small_cohorts_that_suit_the_index_it_keeps_up():
    gaps = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        illness = rng.normal(size=2100)
        markers = pd.DataFrame(np.exp(2 + 0.5 * illness[:, None] + rng.normal(size=(2100, 14)))).add_prefix("m")
        cohort = cohort_of(markers, rng.random(2100) < expit(-0.8 + 1.4 * illness))
        small, new = cohort.take(np.arange(100)), cohort.take(np.arange(100, 2100))
        shaped, index = (auroc(s.risk_score(s.fit(small), new), new.outcome) for s in (ShapedIndex(), EntropyIndex()))
        gaps.append(shaped - index)
    assert np.mean(gaps) > -0.01


def test_a_marker_without_variety_has_no_curve_and_a_note():
    rng = np.random.default_rng(0)
    markers = {"constant": 4, "never": np.nan, "rare": np.arange(60) < 2, "x": rng.random(60), "y": rng.random(60)}
    cohort = cohort_of(markers, np.arange(60) % 6 == 0)
    model = ShapedIndex().fit(cohort)
    table = model.marker_table(cohort.markers).set_index("marker")
    assert table["note"].dropna().to_dict() == {
        "constant": "constant in training",
        "never": "never observed in training",
        "rare": "too few training patients differ in it",
    }
    assert set(model.curves["marker"]) == {"x", "y"}
    assert np.isfinite(model.log_odds(cohort.markers)).all()


def test_with_no_curve_at_all_it_gives_the_event_rate():
    cohort = cohort_of({"constant": [4] * 40}, [1] * 10 + [0] * 30)
    assert expit(ShapedIndex().fit(cohort).log_odds(cohort.markers)) == pytest.approx(0.25)


@pytest.mark.parametrize("n", [20, 200, 5000])
@pytest.mark.parametrize("tied", [False, True])
def test_a_single_separating_marker_with_ten_events_stays_finite(n, tied):
    outcome = np.arange(n) >= n - 10
    cohort = cohort_of({"x": outcome if tied else np.arange(n)}, outcome)
    predictions = validate(ShapedIndex(), cohort, design_of(cohort)).predictions
    assert predictions["risk_score"].abs().max(skipna=False) < 30
    assert auroc(predictions["risk_score"].to_numpy(), cohort.outcome[predictions.index]) > 0.95


def test_training_stays_of_one_outcome_score_nobody():
    cohort = cohort_of({"x": range(30)}, [0] * 30)
    assert np.isnan(ShapedIndex().fit(cohort).log_odds(cohort.markers)).all()


def test_starting_from_a_part_of_the_stays_reaches_the_same_curves(fitted, monkeypatch):
    sizes, derivatives = [], ridge._derivatives
    monkeypatch.setattr(ridge, "MIN_EVENTS_TO_START", 100)
    monkeypatch.setattr(ridge, "_derivatives", lambda of, *more: sizes.append(of.n_stays) or derivatives(of, *more))
    started = ShapedIndex().fit(bent_cohort(8000)[0])
    assert set(sizes) == {800, 8000}
    pd.testing.assert_frame_equal(started.curves, fitted.curves, rtol=0, atol=1e-3)
