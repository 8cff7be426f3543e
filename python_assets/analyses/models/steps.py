"""Fits the admission-stage models or loads a frozen model's, and then scores every stay from their tables."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from duckdb import DuckDBPyRelation

from sepsimart.python_assets.analyses.analysis import Parts, Step, Tables
from sepsimart.python_assets.analyses.frozen.sides import in_sample, is_external
from sepsimart.python_assets.arrays import Flags, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design
from sepsimart.python_assets.learners.fitting import fit_models, fitted_on
from sepsimart.python_assets.learners.importance import dependence, importance
from sepsimart.python_assets.learners.scoring import score_models
from sepsimart.python_assets.scorers.frozen.model import frozen_model
from sepsimart.python_assets.scorers.scorer import stack
from sepsimart.python_assets.stats.sampling import sample_patients
from sepsimart.python_assets.study.schema import Study

STAYS_PER_PART = 20_000
MAX_SUMMARISED_STAYS = 50_000

_PARAMETERS = ("model_parameters", "model_imputers")
_ABOUT_THE_FIT = (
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
)
_SCORED = (
    "model_scorers",
    "model_scores",
    "model_predictions",
    "model_explanations",
    "model_importance",
    "model_dependence",
)


def steps(study: Study) -> Iterator[Step]:
    if study.frozen:
        yield Step(load_admission_models, "Loading the models", _PARAMETERS, after=["input_checks"])
        yield Step(score_with_loaded_models, "Scoring with the models", _SCORED)
    else:
        yield Step(fit_admission_models, "Fitting the models", [*_PARAMETERS, *_ABOUT_THE_FIT])
        yield Step(score_admission_models, "Scoring with the models", _SCORED)


def fit_admission_models(study: Study, cohort: Cohort, design: Design, progress: Progress) -> Tables:
    return fit_models(cohort, design, study.models, study.validation.seed, progress)


def load_admission_models(study: Study) -> Tables:
    return {name: frozen_model(study).table(name) for name in _PARAMETERS}


def score_admission_models(
    study: Study,
    cohort: Cohort,
    design: Design,
    model_parameters: pd.DataFrame,
    model_imputers: pd.DataFrame,
    progress: Progress,
) -> Parts:
    fitted = fitted_on(cohort, design, study.models, study.validation.seed)
    return _scored(
        study,
        cohort,
        model_parameters,
        model_imputers,
        progress,
        in_sample=fitted,
        judged=design.holdout,
        validation="holdout",
    )


def score_with_loaded_models(
    study: Study,
    cohort: Cohort,
    model_parameters: pd.DataFrame,
    model_imputers: pd.DataFrame,
    recognised_stays: DuckDBPyRelation,
    progress: Progress,
) -> Parts:
    fitted, external = in_sample(cohort, recognised_stays), is_external(cohort, recognised_stays)
    return _scored(
        study,
        cohort,
        model_parameters,
        model_imputers,
        progress,
        in_sample=fitted,
        judged=external,
        validation="external",
    )


def _scored(
    study: Study,
    cohort: Cohort,
    parameters: pd.DataFrame,
    imputers: pd.DataFrame,
    progress: Progress,
    *,
    in_sample: Flags,
    judged: Flags,
    validation: str,
) -> Parts:
    """A stay scores the same alone or in a batch, so a large cohort is scored and written in parts."""
    summarised, unseen = judged.copy(), defaultdict(list)
    summarised[judged] = sample_patients(cohort.patients[judged], MAX_SUMMARISED_STAYS, study.validation.seed)
    for first in range(0, len(cohort), STAYS_PER_PART):
        rows = np.arange(first, min(first + STAYS_PER_PART, len(cohort)))
        scored = score_models(
            parameters,
            imputers,
            cohort.take(rows),
            in_sample=in_sample[rows],
            judged=judged[rows],
            validation=validation,
            progress=progress,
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
