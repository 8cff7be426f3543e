"""Whole runs of `index` and `models` that fit at one site and are judged at another, on awkward predictors."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from sepsimart import Warehouse
from tests.learners.admission import LEARNERS, TINY
from tests.support.studies import PLAIN_MARKERS, plain_stays, write_study

pytestmark = pytest.mark.slow

FITTED = [
    *("model_parameters", "model_imputers", "model_predictors", "model_grid", "lasso_path", "pooled_coefficients"),
    *("marker_weights", "energy_tiers", "shaped_model", "shaped_curves", "scorers", "folds"),
]
UNCHANGED = "stay00199"


def two_sites():
    """Site a never measures `late`, has one value of `fixed`, and no ward `new`. Patients have two stays each."""
    stays, rng = plain_stays(200), np.random.default_rng(1)
    is_b = stays.index >= 140
    stays = stays.assign(
        patient=stays.index // 2,
        site=np.where(is_b, "b", "a"),
        ward=np.where(rng.random(200) < 0.2 + 0.5 * stays["died"], "icu", "general"),
        late=np.where(is_b, rng.random(200), np.nan),
        fixed=np.where(is_b, rng.random(200), 1),
        lactate=stays["lactate"].mask(rng.random(200) < 0.2),
    )
    stays.loc[stays["id"] == UNCHANGED, ["ward", "lactate"]] = "new", np.nan
    stays.loc[5, list(PLAIN_MARKERS)] = np.nan
    return stays


def with_another_holdout(stays):
    """Site b keeps one stay as it was. Most others go, and the rest change their values and all survive."""
    others = stays[140:146].assign(died=0, lactate=30, gcs=3, sodium=170, ward="other", late=9, fixed=9)
    return pd.concat([stays[:140], others, stays[stays["id"] == UNCHANGED]])


@pytest.fixture(scope="module")
def runs(run_once):
    keys = {
        "stays": {"patient": "patient"},
        "markers": PLAIN_MARKERS | {"late": {"column": "late", "direction": "high_is_bad"}},
        "covariates": {"ward": {"column": "ward", "type": "category"}, "fixed": {"column": "fixed"}},
        "analyses": ["index", "models"],
        "validation": {"folds": 3, "bootstrap": 20, "holdout": {"column": "site", "values": ["b"]}},
        "models": TINY,
    }
    cohorts = {"two-sites": two_sites(), "two-sites-changed": with_another_holdout(two_sites())}
    return [
        Warehouse(run_once(name, lambda folder, stays=stays: write_study(folder, stays, **keys)))
        for name, stays in cohorts.items()
    ]


@pytest.mark.parametrize("table", FITTED)
def test_the_holdout_changes_nothing_that_is_fitted(runs, table):
    first, second = (run.sql(f"from {table} order by all") for run in runs)
    assert len(first)
    assert_frame_equal(first, second, check_exact=True)


def test_a_stay_is_imputed_and_scored_the_same_among_other_stays(runs):
    query = f"from explanations where stay_id = '{UNCHANGED}' order by scorer, term"
    first, second = (run.sql(query) for run in runs)
    assert_frame_equal(first, second, check_exact=True)
    imputed = first[first["is_imputed"]]
    assert set(zip(imputed["scorer"], imputed["term"], strict=True)) == {
        (learner, term) for learner in LEARNERS for term in ("lactate", "ward")
    }


def test_a_training_stay_without_markers_does_not_count_towards_the_sample_size(runs):
    sizes = runs[0].sql("from sample_sizes").set_index("scorer")["n_stays"]
    assert sizes[LEARNERS].tolist() == [139] * 4


def test_unusable_predictors_are_left_out_with_the_reason(runs):
    notes = runs[0].sql("from model_predictors").set_index("predictor")["note"]
    assert notes[["fixed", "late"]].tolist() == [
        "left out: constant in training",
        "left out: never observed in training",
    ]


def test_a_holdout_without_events_keeps_its_counts_and_says_why_it_has_no_auroc(runs):
    whole, few = (run.sql("from holdout_performance").set_index("scorer").loc[LEARNERS] for run in runs)
    assert whole["auroc"].notna().all()
    assert few["auroc"].isna().all()
    assert few[["n_stays", "n_events", "note"]].to_numpy().tolist() == [[7, 0, "fewer than 10 events"]] * 4
