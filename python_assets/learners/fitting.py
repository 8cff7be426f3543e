"""From training stays to fitted models: imputation, selection of predictors, and tuning."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Progress, silent
from sepsimart.python_assets.errors import GateError
from sepsimart.python_assets.imputation.diagnostics import chain_trace, imputation_summary
from sepsimart.python_assets.imputation.mice import fit_mice
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.inputs.design import sample_among
from sepsimart.python_assets.learners.ebm import effect_curves
from sepsimart.python_assets.learners.lasso import Selection, select_predictors
from sepsimart.python_assets.learners.model import ALGORITHMS, Model
from sepsimart.python_assets.learners.predictors import Inputs, Training, has_a_marker, screen_predictors
from sepsimart.python_assets.learners.regression import UNPENALISED, pool_regressions, variance_inflation
from sepsimart.python_assets.learners.tuning import Search, cross_validate, tune
from sepsimart.python_assets.stats.quantiles import MIN_PATIENTS, split_points
from sepsimart.python_assets.study.models import LearnerName, Models, Setting
from sepsimart.python_assets.threads import quiet_and_repeatable

MIN_PER_OUTCOME = 4
"""The fewest patients with, and without, the event that any one fit is given."""


@dataclass(frozen=True)
class FittedModel:
    model: Model
    threshold: float = np.nan
    """Youden's, on out-of-fold log-odds."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Those that describe the fit, without the column `scorer`."""


def fitted_on(cohort: Cohort, training: Flags, settings: Models, seed: int) -> Flags:
    """The training stays that have a marker, or a seeded sample of their patients where there are too many."""
    rows = training & cohort.members("outcome_known") & has_a_marker(cohort)
    return sample_among(cohort, rows, settings.max_training_stays, seed)


class Preparation:
    """What all models of the same training stays share: the imputations, and the predictors that the LASSO keeps."""

    @quiet_and_repeatable()
    def __init__(self, training: Cohort, settings: Models, seed: int, progress: Progress = silent) -> None:
        self.settings, self.seed, self.progress = settings, seed, progress
        self.stays = stays = training.take(fitted_on(training, training.folds > 0, settings, seed))
        candidates, self.screened = screen_predictors(stays)
        _check_fittable(stays, [stays.folds != fold for fold in np.unique(stays.folds)], self.screened)
        self.mice = fit_mice(
            candidates,
            seed,
            patients=stays.patients,
            n_imputations=settings.imputations,
            n_iterations=settings.iterations,
            progress=progress,
        )
        self.candidates = [variable.name for variable in self.mice.variables]
        progress("pooling the imputations")
        self.imputations = np.arange(settings.imputations) + 1
        self.pooled = pool_regressions(map(self._imputed, self.imputations.tolist()))
        self.representative = int(self.imputations[self.pooled.distances.argmin()])
        # From measured values alone: imputation copies one patient's value to many.
        self.points = {
            variable.name: split_points(variable.encode(candidates), stays.patients)
            for variable in self.mice.variables
            if not variable.levels
        }
        self._selections: dict[int, Selection] = {}
        self._searched: dict[tuple[object, ...], Floats] = {}

    @quiet_and_repeatable()
    def selection(self, imputation: int) -> Selection:
        if imputation not in self._selections:
            self._selections[imputation] = select_predictors(self._imputed(imputation), self.progress)
        return self._selections[imputation]

    def imputer(self, imputation: int) -> str:
        return json.dumps(self.mice.imputers[imputation - 1].to_data(), allow_nan=False)

    @quiet_and_repeatable()
    def fit(
        self, name: str, learner: LearnerName, grid: list[Setting], imputation: int, predictors: Collection[str]
    ) -> FittedModel:
        algorithm, training = ALGORITHMS[learner], self._imputed(imputation).only(predictors)
        inputs, out_of_fold = training.inputs, self._out_of_fold(learner, grid, imputation, training)
        tuned = tune(Search(algorithm, grid), out_of_fold, training, self.settings.tune_on, self.seed)
        parameters = algorithm.coarsen(tuned.parameters, training, self.points)
        model = Model(
            learner=learner,
            imputation=imputation,
            n_stays=len(inputs.codes),
            n_events=int(training.outcome.sum()),
            predictors=inputs.names,
            parameters=parameters,
            imputer=self.imputer(imputation),
        )
        tables = {"model_grid": tuned.grid}
        if learner == "logistic":
            tables["model_coefficients"] = inputs.column_labels().assign(coefficient=parameters["coefficients"])
        if grid == [UNPENALISED]:
            tables["variance_inflation"] = variance_inflation(training, algorithm.log_odds(parameters, inputs))
        if name == "ebm":
            tables["ebm_effects"] = effect_curves(parameters, inputs)
        return FittedModel(model, tuned.threshold, tables)

    @quiet_and_repeatable()
    def tables(self) -> dict[str, pd.DataFrame]:
        selection, numbers = self.selection(self.representative), self.imputations
        imputations = {"imputation": numbers, "distance": self.pooled.distances}
        return {
            "model_predictors": _with_selection(self.screened, selection),
            "model_imputations": pd.DataFrame(imputations).assign(is_representative=numbers == self.representative),
            "model_imputed_values": imputation_summary(self.mice).rename(columns={"variable": "predictor"}),
            "model_imputation_chains": chain_trace(self.mice).rename(columns={"variable": "predictor"}),
            "pooled_coefficients": self.pooled.coefficients,
            "lasso_path": selection.path,
            "lasso_coefficients": selection.coefficients,
        }

    def _out_of_fold(self, learner: LearnerName, grid: list[Setting], imputation: int, training: Training) -> Floats:
        """The study's learners are searched together, which keeps every core busy, and then each takes its result."""
        grids = {name: self.settings.grid(name).points() for name in self.settings.learners}
        grids = grids if grids.get(learner) == grid else {learner: grid}
        keys = {name: (name, repr(points), imputation, *training.inputs.names) for name, points in grids.items()}
        if keys[learner] not in self._searched:
            searches = [Search(ALGORITHMS[name], points) for name, points in grids.items()]
            results = cross_validate(searches, training, self.seed, lambda text: self.progress(f"tuning, {text}"))
            self._searched |= zip(keys.values(), results, strict=True)
        return self._searched.pop(keys[learner])

    def _imputed(self, imputation: int) -> Training:
        stays, inputs = self.stays, Inputs.of(self.mice.completed(imputation - 1), self.mice.variables)
        return Training(inputs, stays.outcome, stays.patients, stays.folds, stays.weights)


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


def _with_selection(screened: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    is_candidate = screened["is_candidate"]
    is_selected = screened["predictor"].isin(selection.among(screened.loc[is_candidate, "predictor"].tolist()))
    notes = screened["note"].mask(is_candidate & ~is_selected, "left out by the LASSO")
    if not selection.kept:
        notes = notes.mask(is_candidate, "the LASSO kept no predictor, so the learners were given every candidate")
    return screened.assign(is_selected=is_selected, note=notes)
