"""The whole `models` analysis, from training stays to parameter tables."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Progress, silent
from sepsimart.python_assets.errors import GateError
from sepsimart.python_assets.imputation.diagnostics import chain_trace, imputation_summary
from sepsimart.python_assets.imputation.mice import fit_mice
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import Design, sample_among
from sepsimart.python_assets.learners.ebm import effect_curves
from sepsimart.python_assets.learners.lasso import Selection, select_predictors
from sepsimart.python_assets.learners.model import ANALYSIS_SET, LEARNERS, Model
from sepsimart.python_assets.learners.predictors import Inputs, Training, has_a_marker, screen_predictors
from sepsimart.python_assets.learners.regression import UNPENALISED, pool_regressions, variance_inflation
from sepsimart.python_assets.learners.tuning import tune
from sepsimart.python_assets.scorers.scorer import Kind, stack
from sepsimart.python_assets.stats.quantiles import MIN_PATIENTS, split_points
from sepsimart.python_assets.study.models import LearnerName, Models, Setting
from sepsimart.python_assets.threads import quiet_and_repeatable

N_OTHER_IMPUTATIONS = 5
MIN_PER_OUTCOME = 4
"""The fewest patients with, and without, the event that any one fit is given."""


@dataclass(frozen=True)
class Recipe:
    """One scorer to be tuned and fitted."""

    scorer: str
    label: str
    kind: Kind
    learner: LearnerName
    grid: list[Setting]
    imputation: int
    training: Training
    twin_of: str | None = None


def fitted_on(cohort: Cohort, design: Design, settings: Models, seed: int) -> Flags:
    """The training stays that have a marker, or a seeded sample of their patients where there are too many."""
    rows = design.training & cohort.members(ANALYSIS_SET) & has_a_marker(cohort)
    return sample_among(cohort, rows, settings.max_training_stays, seed)


@quiet_and_repeatable()
def fit_models(
    cohort: Cohort, design: Design, settings: Models, seed: int, progress: Progress = silent
) -> dict[str, pd.DataFrame]:
    """A frame per table, by its name."""
    rows = fitted_on(cohort, design, settings, seed)
    stays, folds = cohort.take(rows), design.folds[0, rows]
    candidates, screened = screen_predictors(stays)
    _check_fittable(stays, [folds != fold for fold in np.unique(folds)], screened)
    mice = fit_mice(
        candidates,
        seed,
        patients=stays.patients,
        n_imputations=settings.imputations,
        n_iterations=settings.iterations,
        progress=progress,
    )

    def imputed(imputation: int) -> Training:
        inputs = Inputs.of(mice.completed(imputation - 1), mice.variables)
        return Training(inputs, stays.outcome, stays.patients, folds, stays.weights)

    progress("pooling the imputations")
    imputations = np.arange(settings.imputations) + 1
    pooled = pool_regressions(map(imputed, imputations.tolist()))
    representative = int(imputations[pooled.distances.argmin()])
    training = imputed(representative)
    selection = select_predictors(training, seed, progress)

    recipes = [
        *_learners(settings, representative, training.only(selection.among(training.inputs.names))),
        *_biomarker_models(settings, representative, training, list(cohort.markers.columns)),
    ]
    if "all_predictors" in settings.sensitivity:
        recipes += _learners(settings, representative, training, variant="all_predictors")
    if "imputations" in settings.sensitivity:
        others = np.random.default_rng(seed).permutation(imputations[imputations != representative])
        for other in sorted(others[:N_OTHER_IMPUTATIONS].tolist()):
            again = imputed(other)
            kept = select_predictors(again, seed, progress).among(again.inputs.names)
            recipes += _learners(settings, other, again.only(kept), variant=f"imputation_{other}")

    # From measured values alone: imputation copies one patient's value to many.
    points = {
        variable.name: split_points(variable.encode(candidates), stays.patients)
        for variable in mice.variables
        if not variable.levels
    }
    fits = [_fit(recipe, points, settings, seed, progress) for recipe in recipes]
    used = sorted({recipe.imputation for recipe in recipes})
    imputers = [json.dumps(mice.imputers[imputation - 1].to_data(), allow_nan=False) for imputation in used]
    return {table: stack(fit[table] for fit in fits) for table in fits[0]} | {
        "model_imputers": pd.DataFrame({"imputation": used, "parameters": imputers}),
        "model_predictors": _with_selection(screened, selection),
        "model_imputations": pd.DataFrame(
            {
                "imputation": imputations,
                "distance": pooled.distances,
                "is_representative": imputations == representative,
            }
        ),
        "model_imputed_values": imputation_summary(mice).rename(columns={"variable": "predictor"}),
        "model_imputation_chains": chain_trace(mice).rename(columns={"variable": "predictor"}),
        "pooled_coefficients": pooled.coefficients,
        "lasso_path": selection.path,
        "lasso_coefficients": selection.coefficients,
    }


def _check_fittable(stays: Cohort, fold_training: list[Flags], screened: pd.DataFrame) -> None:
    counts = [
        len(np.unique(stays.patients[rows & (stays.outcome == outcome)]))
        for rows in fold_training
        for outcome in (0, 1)
    ]
    if min(counts, default=0) < MIN_PER_OUTCOME:
        raise GateError(
            f"models: {len(stays):,} training stays have a marker, {int(stays.outcome.sum()):,} of them with the event."
            f" Each fold must leave {MIN_PER_OUTCOME} patients with the event and {MIN_PER_OUTCOME} without to fit on."
            " Add stays, or make `validation.holdout` smaller."
        )
    if not (screened["is_candidate"] & (screened["source"] == "marker")).any():
        raise GateError(
            "models: every marker is constant or missing in the training stays, or has no value with"
            f" {MIN_PATIENTS} patients on each side. Add stays, or map a marker that varies."
        )


def _learners(settings: Models, imputation: int, training: Training, variant: str = "") -> Iterator[Recipe]:
    for name, learner in LEARNERS.items():
        if name in settings.learners:
            grid = settings.grid(name).points()
            if variant:
                label = f"{learner.label}, {variant.replace('_', ' ')}"
                yield Recipe(f"{name}:{variant}", label, "twin", name, grid, imputation, training, twin_of=name)
            else:
                yield Recipe(name, learner.label, "learner", name, grid, imputation, training)


def _biomarker_models(
    settings: Models, imputation: int, training: Training, panel: Collection[str]
) -> Iterator[Recipe]:
    chosen, added = (names & set(training.inputs.names) for names in settings.biomarkers(panel))
    if not chosen:
        return
    first, label = "biomarker_only", "Biomarker-only logistic regression"
    yield Recipe(first, label, "comparator", "logistic", [UNPENALISED], imputation, training.only(chosen))
    if added:
        label, extended = f"{label}, with {', '.join(sorted(added))}", training.only(chosen | added)
        yield Recipe("biomarker_extended", label, "twin", "logistic", [UNPENALISED], imputation, extended, first)


def _fit(
    recipe: Recipe, points: Mapping[str, Floats], settings: Models, seed: int, progress: Progress
) -> dict[str, pd.DataFrame]:
    learner, inputs = LEARNERS[recipe.learner], recipe.training.inputs
    tuned = tune(
        learner, recipe.grid, recipe.training, settings.tune_on, seed, lambda text: progress(f"{recipe.scorer}, {text}")
    )
    parameters = learner.coarsen(tuned.parameters, recipe.training, points)
    model = Model(
        scorer=recipe.scorer,
        label=recipe.label,
        kind=recipe.kind,
        twin_of=recipe.twin_of,
        learner=recipe.learner,
        imputation=recipe.imputation,
        n_stays=len(inputs.codes),
        n_events=int(recipe.training.outcome.sum()),
        threshold=tuned.threshold,
        predictors=inputs.names,
        parameters=parameters,
    )
    coefficients = inflation = effects = pd.DataFrame()
    if recipe.learner == "logistic":
        coefficients = inputs.column_labels().assign(coefficient=parameters["coefficients"])
    if recipe.grid == [UNPENALISED]:
        inflation = variance_inflation(recipe.training, learner.log_odds(parameters, inputs))
    if recipe.scorer == "ebm":
        effects = effect_curves(parameters, inputs)
    tables = {
        "model_parameters": pd.DataFrame([model.to_row()]),
        "model_grid": tuned.grid,
        "model_coefficients": coefficients,
        "variance_inflation": inflation,
        "ebm_effects": effects,
    }
    return {name: table.assign(scorer=recipe.scorer) for name, table in tables.items()}


def _with_selection(screened: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    is_candidate = screened["is_candidate"]
    is_selected = screened["predictor"].isin(selection.among(screened.loc[is_candidate, "predictor"].tolist()))
    notes = screened["note"].mask(is_candidate & ~is_selected, "left out by the LASSO")
    if not selection.kept:
        notes = notes.mask(is_candidate, "the LASSO kept no predictor, so the learners were given every candidate")
    return screened.assign(is_selected=is_selected, note=notes)
