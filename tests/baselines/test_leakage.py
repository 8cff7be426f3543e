"""Pure noise, with three near-identical stays for each patient: only a leak can score above chance."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from sepsimart.python_assets.scorers.baselines.scorer import BaselineClassifier
from sepsimart.python_assets.scorers.shaped.scorer import ShapedIndex
from sepsimart.python_assets.scorers.validation import validate
from sepsimart.python_assets.stats.delong import auroc
from tests.support.cohorts import cohort_of, design_of

MARKERS = tuple(f"m{number}" for number in range(40))
FOREST = BaselineClassifier("forest", method="random_forest", variables=MARKERS, seed=0, n_trees=50)
BOOSTED = BaselineClassifier("boosted", method="xgboost", variables=MARKERS, seed=0)
NEAR_CHANCE = pytest.approx(0.5, abs=0.08)


def noise(seed, n_patients=120):
    rng = np.random.default_rng(seed)
    patients = np.repeat(np.arange(n_patients), 3)
    values = rng.normal(size=(n_patients, 40))[patients] + rng.normal(scale=0.01, size=(len(patients), 40))
    return cohort_of(pd.DataFrame(values, columns=MARKERS), patients % 3 == 0, patients=patients)


def mean_auroc(scorer, *, folds_know_patients):
    areas = []
    for cohort in map(noise, range(3)):
        strangers = replace(cohort, stays=cohort.stays.assign(patient=cohort.stays.index))
        predictions = validate(scorer, cohort, design_of(cohort if folds_know_patients else strangers)).predictions
        areas.append(auroc(predictions["risk_score"].to_numpy(), cohort.outcome[predictions.index]))
    return np.mean(areas)


@pytest.mark.parametrize("scorer", [ShapedIndex(), FOREST], ids=lambda scorer: scorer.name)
def test_noise_scores_near_chance_but_only_if_folds_keep_patients_together(scorer):
    assert mean_auroc(scorer, folds_know_patients=True) == NEAR_CHANCE
    assert mean_auroc(scorer, folds_know_patients=False) > 0.6


@pytest.mark.parametrize("scorer", [FOREST, BOOSTED], ids=lambda scorer: scorer.name)
def test_probabilities_and_thresholds_do_not_come_from_memorised_stays(scorer):
    cohort = noise(0, n_patients=300)
    fit = scorer.fit(cohort)
    decision = scorer.decide(fit, cohort)
    assert auroc(scorer.risk_score(fit, cohort), cohort.outcome) > 0.99
    assert auroc(fit.training_risk, cohort.outcome) == NEAR_CHANCE
    probability = decision.probability(scorer.risk_score(fit, noise(1)))
    assert np.abs(probability - 1 / 3).mean() < 0.05
