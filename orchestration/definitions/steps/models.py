"""Fits the admission-stage models, and then scores every stay from the tables that the fit left."""

from collections import defaultdict

import numpy as np

from sepsimart.orchestration.definitions.build import Build
from sepsimart.orchestration.definitions.step import DESIGN, Parts, Tables, step
from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.learners.fitting import fit_models, fitted_on
from sepsimart.python_assets.learners.importance import dependence, importance
from sepsimart.python_assets.learners.scoring import score_models
from sepsimart.python_assets.scorers.scorer import stack
from sepsimart.python_assets.stats.sampling import sample_patients

STAYS_PER_PART = 20_000
MAX_SUMMARISED_STAYS = 50_000


@step(
    "Fitting the models",
    reads=DESIGN,
    writes=(
        "model_parameters",
        "model_imputers",
        "model_predictors",
        "model_imputations",
        "model_imputed_values",
        "model_imputation_chains",
        "pooled_coefficients",
        "lasso_path",
        "lasso_coefficients",
        "model_grid",
        "model_coefficients",
        "variance_inflation",
        "ebm_effects",
    ),
    analysis="models",
)
def fit_admission_models(build: Build) -> Tables:
    return fit_models(build.cohort, build.design, build.study.models, build.study.validation.seed, build.progress)


@step(
    "Scoring with the models",
    reads=(*DESIGN, "model_parameters", "model_imputers"),
    writes=(
        "model_scorers",
        "model_scores",
        "model_predictions",
        "model_explanations",
        "model_importance",
        "model_dependence",
    ),
    analysis="models",
)
def score_admission_models(build: Build) -> Tables:
    in_sample = fitted_on(build.cohort, build.design, build.study.models, build.study.validation.seed)
    return scored_tables(build, in_sample=in_sample, judged=build.design.holdout, validation="holdout")


def scored_tables(build: Build, *, in_sample: Flags, judged: Flags, validation: str) -> Parts:
    """A stay scores the same alone or in a batch, so a large cohort is scored and written in parts."""
    cohort, parameters, imputers = build.cohort, build.read("model_parameters"), build.read("model_imputers")
    summarised, unseen = judged.copy(), defaultdict(list)
    summarised[judged] = sample_patients(cohort.patients[judged], MAX_SUMMARISED_STAYS, build.study.validation.seed)
    for first in range(0, len(cohort), STAYS_PER_PART):
        rows = np.arange(first, min(first + STAYS_PER_PART, len(cohort)))
        scored = score_models(
            parameters,
            imputers,
            cohort.take(rows),
            in_sample=in_sample[rows],
            judged=judged[rows],
            validation=validation,
            progress=build.progress,
        )
        if not first:
            yield "model_scorers", scored.scorers
        yield "model_scores", scored.scores
        yield "model_predictions", scored.predictions
        yield "model_explanations", scored.explanations
        if (is_summarised := summarised[scored.explanations.index.to_numpy(dtype=int)]).any():
            for scorer, terms in scored.explanations[is_summarised].groupby("scorer"):
                unseen[scorer].append(terms.drop(columns="stay_id"))
    for explanations in map(stack, unseen.values()):
        yield "model_importance", importance(explanations)
        yield "model_dependence", dependence(explanations)
