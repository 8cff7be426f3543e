"""The admission-stage models as scorers: the four learners, the biomarker-only regressions and their variants."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar, cast

import numpy as np
import pandas as pd
from pydantic import JsonValue, PositiveInt

from sepsimart.python_assets.arrays import Flags, Floats, Progress, silent
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.learners.fitting import FittedModel, Preparation, fitted_on
from sepsimart.python_assets.learners.model import ALGORITHMS, Completed, Model, complete
from sepsimart.python_assets.learners.regression import UNPENALISED
from sepsimart.python_assets.scorers.frozen.model import FrozenModel, frozen_model
from sepsimart.python_assets.scorers.scorer import Kind, Scorer
from sepsimart.python_assets.scorers.validation import Validated
from sepsimart.python_assets.stats.decision import Decision
from sepsimart.python_assets.study.frozen import Count, Strict
from sepsimart.python_assets.study.models import LearnerName, Models
from sepsimart.python_assets.study.schema import Study

N_OTHER_IMPUTATIONS = 5
Result = TypeVar("Result")


class LearnerData(Strict):
    learner: LearnerName
    imputation: PositiveInt
    n_stays: Count
    n_events: Count
    predictors: list[str]
    parameters: dict[str, JsonValue]
    imputer: dict[str, JsonValue]


@dataclass
class SharedWork:
    """Imputing is slow, and the same for each model of a study. So the latest results are kept."""

    settings: Models = field(default_factory=Models)
    seed: int = 0
    progress: Progress = silent
    latest: dict[object, Any] = field(default_factory=dict)

    def preparation(self, training: Cohort) -> Preparation:
        key = _content(training.predictors), _content(training.stays[["outcome", "weight", "patient", "fold"]])
        return self._once(key, lambda: Preparation(training, self.settings, self.seed, self.progress))

    def completed(self, model: Model, stays: Cohort) -> Completed:
        key = model.imputer, _content(stays.predictors)
        return self._once(key, lambda: complete(model.imputer, stays))

    def _once(self, key: object, compute: Callable[[], Result]) -> Result:
        result = self.latest.pop(key) if key in self.latest else compute()
        # Three: the preparation, the holdout, and the few stays on which each state is tried.
        self.latest = dict([*self.latest.items(), (key, result)][-3:])
        return cast(Result, result)


@dataclass
class AdmissionModel(Scorer[FittedModel]):
    """Its state holds its imputer, so that it scores a stay with missing values by itself."""

    name: str = ""
    label: str = ""
    kind: Kind = "learner"
    variant_of: str | None = None
    shared: SharedWork = field(default_factory=SharedWork)
    learner: LearnerName = "logistic"
    predictors: Literal["selected", "all"] | frozenset[str] = "selected"
    """Those that the LASSO keeps, every candidate, or named ones, which get a plain logistic regression."""
    imputation: int | None = None
    """By default the representative one."""
    shared_tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Those that describe all the models. The first model carries them."""

    is_log_odds = True
    is_cross_validated = False
    data_schema = LearnerData
    tables = (
        *("model_parameters", "model_imputers", "model_predictors", "model_imputations", "model_imputed_values"),
        *("model_imputation_chains", "pooled_coefficients", "lasso_path", "lasso_coefficients", "model_grid"),
        *("model_coefficients", "variance_inflation", "ebm_effects"),
    )

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> list["AdmissionModel"]:
        if not study.runs("models"):
            return []
        if study.frozen:
            return _frozen_models(frozen_model(study))
        return admission_models(study.models, study.validation.seed, cohort, progress)

    def fit(self, stays: Cohort) -> FittedModel:
        prepared, grid = self.shared.preparation(stays), self.shared.settings.grid(self.learner).points()
        imputation = self.imputation or prepared.representative
        predictors: Collection[str] = prepared.candidates
        if self.predictors == "selected":
            predictors = prepared.selection(imputation).among(prepared.candidates)
        elif self.predictors != "all":
            predictors, grid = self.predictors, [UNPENALISED]
        return prepared.fit(self.name, self.learner, grid, imputation, predictors)

    def fitted_on(self, cohort: Cohort, training: Flags) -> Flags:
        return fitted_on(cohort, training, self.shared.settings, self.shared.seed)

    def decide(self, state: FittedModel, stays: Cohort) -> Decision:
        return Decision(0.0, 1.0, state.threshold)

    def risk_score(self, state: FittedModel, stays: Cohort) -> Floats:
        return state.model.log_odds(self.shared.completed(state.model, stays))

    def explain(self, state: FittedModel, stays: Cohort) -> pd.DataFrame:
        return state.model.contributions(self.shared.completed(state.model, stays))

    def term_values(self, state: FittedModel, stays: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
        completed = self.shared.completed(state.model, stays)
        return completed.values, completed.is_imputed[state.model.predictors]

    def to_data(self, state: FittedModel) -> dict[str, Any]:
        return vars(state.model) | {"imputer": json.loads(state.model.imputer)}

    def from_data(self, data: dict[str, Any]) -> FittedModel:
        return FittedModel(Model(**data | {"imputer": json.dumps(data["imputer"])}))

    def n_parameters(self, state: FittedModel) -> float | None:
        return state.model.n_parameters

    def own_tables(self, validated: Validated[FittedModel], cohort: Cohort) -> dict[str, pd.DataFrame]:
        state, model = validated.final.state, validated.final.state.model
        row = validated.final.description[["label", "kind", "twin_of", "threshold"]].assign(
            **{key: getattr(model, key) for key in ("learner", "imputation", "n_stays", "n_events")},
            **{key: json.dumps(getattr(model, key), allow_nan=False) for key in ("predictors", "parameters")},
        )
        tables = state.tables | {"model_parameters": row}
        return {name: table.assign(scorer=self.name) for name, table in tables.items()} | self.shared_tables


def admission_models(settings: Models, seed: int, cohort: Cohort, progress: Progress = silent) -> list[AdmissionModel]:
    """Which models there are depends on the imputations of the training stays, so this makes those."""
    shared = SharedWork(settings, seed, progress)
    prepared = shared.preparation(cohort.take(cohort.members("outcome_known") & (cohort.folds > 0)))
    learners = [
        AdmissionModel(name, algorithm.label, shared=shared, learner=name)
        for name, algorithm in ALGORITHMS.items()
        if name in settings.learners
    ]
    models = [*learners, *_biomarker_models(shared, list(cohort.markers.columns), prepared.candidates)]
    if "all_predictors" in settings.sensitivity:
        models += [replace(_variant(model, "all_predictors"), predictors="all") for model in learners]
    others: list[int] = []
    if "imputations" in settings.sensitivity:
        shuffled = np.random.default_rng(seed).permutation(np.setdiff1d(prepared.imputations, prepared.representative))
        others = sorted(shuffled[:N_OTHER_IMPUTATIONS].tolist())
    models += [replace(_variant(model, f"imputation_{n}"), imputation=n) for n in others for model in learners]
    imputers = {imputation: prepared.imputer(imputation) for imputation in (prepared.representative, *others)}
    models[0].shared_tables = prepared.tables() | _imputer_table(imputers)
    return models


def _variant(model: AdmissionModel, variant: str) -> AdmissionModel:
    label = f"{model.label}, {variant.replace('_', ' ')}"
    return replace(model, name=f"{model.name}:{variant}", label=label, kind="twin", variant_of=model.name)


def _biomarker_models(shared: SharedWork, panel: list[str], candidates: list[str]) -> Iterator[AdmissionModel]:
    chosen, added = (frozenset(names).intersection(candidates) for names in shared.settings.biomarkers(panel))
    first, label = "biomarker_only", "Biomarker-only logistic regression"
    if chosen:
        yield AdmissionModel(first, label, "comparator", shared=shared, predictors=chosen)
    if chosen and added:
        label = f"{label}, with {', '.join(sorted(added))}"
        yield AdmissionModel("biomarker_extended", label, "twin", first, shared, predictors=chosen | added)


def _frozen_models(model: FrozenModel) -> list[AdmissionModel]:
    shared, models, imputers = SharedWork(), [], {}
    for entry in model.scorers:
        if entry.recipe == "learner":
            about, data = entry.description, model.data(entry)
            models.append(AdmissionModel(entry.scorer, about.label, cast(Kind, about.kind), about.twin_of, shared))
            imputers[data["imputation"]] = json.dumps(data["imputer"])
    models[0].shared_tables = _imputer_table(imputers)
    return models


def _imputer_table(imputers: dict[int, str]) -> dict[str, pd.DataFrame]:
    return {"model_imputers": pd.DataFrame(sorted(imputers.items()), columns=["imputation", "parameters"])}


def _content(frame: pd.DataFrame) -> tuple[str | bytes, ...]:
    return *frame.columns, pd.util.hash_pandas_object(frame).to_numpy().tobytes()
