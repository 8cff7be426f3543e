"""Fits the admission-stage models, and then scores every stay from the tables that the fit left."""

from sepsimart.orchestration.build import Build
from sepsimart.orchestration.step import DESIGN, Tables, step
from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.learners.fitting import fit_models, fitted_on
from sepsimart.python_assets.learners.importance import dependence, importance
from sepsimart.python_assets.learners.scoring import score_models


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


def scored_tables(build: Build, *, in_sample: Flags, judged: Flags, validation: str) -> Tables:
    scored = score_models(
        build.read("model_parameters"),
        build.read("model_imputers"),
        build.cohort,
        in_sample=in_sample,
        judged=judged,
        validation=validation,
        progress=build.progress,
    )
    unseen = scored.explanations[judged[scored.explanations.index]]
    return {
        "model_scorers": scored.scorers,
        "model_scores": scored.scores,
        "model_predictions": scored.predictions,
        "model_explanations": scored.explanations,
        "model_importance": importance(unseen),
        "model_dependence": dependence(unseen),
    }
