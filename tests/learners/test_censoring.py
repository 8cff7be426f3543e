"""Every fit of a probability, on a synthetic cohort whose true risks are known and half of whose stays are censored."""

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from sklearn.metrics import roc_auc_score

from sepsimart.python_assets.learners.scoring import score_models
from sepsimart.python_assets.scorers.baselines.scorer import named_baselines
from sepsimart.python_assets.study.baselines import Baselines
from sepsimart.python_assets.study.models import Models
from tests.learners.admission import TINY, fit_models
from tests.support.cohorts import cohort_of, design_of
from tests.support.scorers import own_tables, validate_shaped

HORIZON = 90
N_TRAINING, N_NEW = 8000, 2000


def simulated(n_training, n_new, seed):
    """The cohort, its design and each stay's true risk. The last stays are the holdout, and are all followed."""
    rng, n = np.random.default_rng(seed), n_training + n_new
    z, is_new = rng.normal(size=(n, 3)), np.arange(n) >= n_training
    hazard = np.exp(-6.1 + 0.8 * z[:, 0] + 0.5 * z[:, 1])
    death, lost = rng.exponential(1 / hazard), np.where(is_new, np.inf, rng.exponential(105, n))
    days = np.minimum(np.minimum(death, lost), HORIZON)
    outcome = np.where(lost == days, np.nan, death <= HORIZON)
    followed = KaplanMeierFitter().fit(days[~is_new], np.isnan(outcome[~is_new])).survival_function_at_times(days)
    markers = pd.DataFrame(z, columns=["a", "b", "c"])
    markers["c"] = markers["c"].mask(rng.random(n) < 0.2)
    cohort = cohort_of(markers, outcome, weights=np.where(is_new, 1, 1 / followed.to_numpy()))
    return cohort, design_of(cohort, folds=2, holdout=is_new), 1 - np.exp(-hazard * HORIZON)


def holdout_probabilities(cohort, design):
    settings = Models(**TINY, biomarker_only=["a"], biomarker_added=["b"], sensitivity=["all_predictors"])
    tables = fit_models(cohort, design, settings, 1)
    new, everybody = cohort.take(design.holdout), np.ones(design.holdout.sum(), dtype=bool)
    scored = score_models(
        tables["model_parameters"],
        tables["model_imputers"],
        new,
        in_sample=~everybody,
        judged=everybody,
        validation="holdout",
    )
    baselines = Baselines(trees=25, signatures={"two": ["a", "b"]}, ablations={"one": ["a"]})
    predictions = [
        scored.predictions,
        validate_shaped(cohort, design).predictions,
        own_tables(named_baselines(baselines, ("a", "b", "c"), 1), cohort, design)["scorer_predictions"],
    ]
    return pd.concat(predictions).query("validation == 'holdout'").groupby("scorer")["probability"].mean()


def test_each_scorers_mean_probability_is_the_true_risk():
    cohort, design, risk = simulated(N_TRAINING, N_NEW, seed=0)
    truth, known = risk[design.holdout].mean(), cohort.outcome[:N_TRAINING]
    assert np.isnan(known).mean() == pytest.approx(0.5, abs=0.03)
    assert np.nanmean(known) > truth + 0.07
    means = holdout_probabilities(cohort, design)
    assert len(means) == 16
    assert means.to_dict() == pytest.approx(dict.fromkeys(means.index, truth), abs=0.02)


def test_the_baselines_own_aurocs_are_weighted():
    cohort, design, _ = simulated(120, 0, seed=1)
    *_, scorer = named_baselines(Baselines(signatures={"two": ["a", "b"]}), (), 1)
    signature = own_tables([scorer], cohort, design)

    def expected(rows):
        return roc_auc_score(cohort.outcome[rows.index], rows["risk_score"], sample_weight=cohort.weights[rows.index])

    by_fold = [
        expected(rows) for _, rows in signature["scorer_predictions"].query("validation == 'cv'").groupby("fold")
    ]
    assert signature["baseline_folds"]["auroc"].tolist() == pytest.approx(by_fold)
    left_out = signature["scorer_predictions"].query("validation == 'loo'")
    assert signature["baseline_models"]["loo_auroc"].item() == pytest.approx(expected(left_out))


def test_only_the_ratios_of_the_weights_matter():
    cohort, design, _ = simulated(400, 50, seed=2)
    heavier = cohort_of(cohort.markers, cohort.outcome, weights=4 * cohort.weights)
    pd.testing.assert_series_equal(*(holdout_probabilities(stays, design) for stays in (cohort, heavier)), rtol=1e-9)
