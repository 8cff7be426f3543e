"""Variants of the index, as scorers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Progress, silent
from sepsimart.python_assets.imputation.diagnostics import imputation_summary
from sepsimart.python_assets.imputation.imputer import Imputer
from sepsimart.python_assets.imputation.mice import N_IMPUTATIONS, fit_mice
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.model import IndexModel, fit_index
from sepsimart.python_assets.scorers.index.scorers import EntropyIndex
from sepsimart.python_assets.scorers.scorer import Kind, Scorer
from sepsimart.python_assets.stats.sampling import sample_patients
from sepsimart.python_assets.study.settings import IndexSettings

MAX_IMPUTATION_STAYS = 20_000


@dataclass(kw_only=True)
class IndexVariant(EntropyIndex):
    kind: Kind = "twin"
    variant_of: str | None = "bei"


@dataclass(kw_only=True)
class IndexWithout(IndexVariant):
    """The index without one marker. Coverage still counts it, so that the same stays are scored."""

    marker: str

    def fit(self, stays: Cohort) -> IndexModel:
        whole = super().fit(stays)
        weight = whole.parameters["weight"].mask(whole.parameters["marker"] == self.marker, 0)
        model = replace(whole, parameters=whole.parameters.assign(weight=weight / (weight.sum() or 1)))
        return model.with_tiers(stays.markers.to_numpy())


@dataclass(frozen=True)
class ImputedIndices:
    imputers: tuple[Imputer, ...]
    indices: tuple[IndexModel, ...]
    """One for each imputer."""
    diagnostics: pd.DataFrame

    def complete(self, imputation: int, cohort: Cohort) -> Cohort:
        return cohort.with_markers(self.imputers[imputation].impute(cohort.markers))


@dataclass(kw_only=True)
class ImputedIndex(Scorer[ImputedIndices]):
    """The mean of the index over imputations, which are learned without the outcome inside each training fold."""

    name: str = "bei_imputed"
    label: str = "Index on imputed values"
    kind: Kind = "twin"
    variant_of: str | None = "bei"
    analysis_set: str = "index"
    settings: IndexSettings
    seed: int
    n_imputations: int = N_IMPUTATIONS
    progress: Progress = silent

    def fit(self, stays: Cohort) -> ImputedIndices:
        training = stays.take(sample_patients(stays.patients, MAX_IMPUTATION_STAYS, self.seed))
        self.progress(f"imputing {len(training):,} training stays")
        mice = fit_mice(training.markers, self.seed, keep_measured=True, n_imputations=self.n_imputations)
        indices = tuple(
            fit_index(mice.completed(imputation).to_numpy(), training.outcome, training.panel, self.settings)
            for imputation in range(self.n_imputations)
        )
        return ImputedIndices(mice.imputers, indices, imputation_summary(mice))

    def risk_score(self, state: ImputedIndices, stays: Cohort) -> Floats:
        total = np.zeros(len(stays))
        for imputation, index in enumerate(state.indices):
            total += index.bei(state.complete(imputation, stays).markers.to_numpy())
        return 1 - total / len(state.indices)

    def n_parameters(self, state: ImputedIndices) -> float:
        return EntropyIndex().n_parameters(state.indices[0])
