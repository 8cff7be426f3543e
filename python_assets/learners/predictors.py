"""Which markers and covariates can be predictors, and how the learners see them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.imputation.donors import without_rare_values
from sepsimart.python_assets.imputation.variable import Variable, encode
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.stats.quantiles import MIN_PATIENTS

MAX_LEVELS = 50


@dataclass(frozen=True)
class Inputs:
    """Complete predictors. `codes` has a row per stay, and holds a number itself or the position of a level."""

    variables: tuple[Variable, ...]
    codes: Floats

    @classmethod
    def of(cls, completed: pd.DataFrame, variables: Sequence[Variable]) -> Self:
        return cls(tuple(variables), encode(completed, variables).T)

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @property
    def columns(self) -> list[tuple[int, int | None]]:
        """Each column of `matrix`: its predictor's position, and its level's. The commonest level is the reference."""
        return [
            (position, level)
            for position, variable in enumerate(self.variables)
            for level in (range(1, len(variable.levels)) if variable.levels else [None])
        ]

    def matrix(self) -> Floats:
        return np.column_stack(
            [self.codes[:, at] if level is None else self.codes[:, at] == level for at, level in self.columns]
        ).astype(float, copy=False)

    def column_labels(self) -> pd.DataFrame:
        labels = [
            (self.variables[at].name, None if level is None else self.variables[at].levels[level])
            for at, level in self.columns
        ]
        return pd.DataFrame(labels, columns=["predictor", "level"])

    def by_predictor(self, by_column: Floats) -> Floats:
        """Adds up each category's columns, so that it is one term."""
        totals = np.zeros((len(by_column), len(self.variables)))
        for column, (position, _) in enumerate(self.columns):
            totals[:, position] += by_column[:, column]
        return totals

    def take(self, rows: Flags | slice) -> Self:
        return replace(self, codes=self.codes[rows])

    def only(self, names: Collection[str]) -> Self:
        kept = [position for position, name in enumerate(self.names) if name in names]
        return replace(self, variables=tuple(self.variables[at] for at in kept), codes=self.codes[:, kept])


@dataclass(frozen=True)
class Training:
    """Training stays, which are all that a learner is ever given."""

    inputs: Inputs
    outcome: Floats
    patients: Ints
    folds: Ints
    censoring_weights: Floats

    @property
    def weights(self) -> Floats:
        """The censoring weights scaled to a mean of 1, so that they do not change a penalty's strength."""
        return np.asarray(self.censoring_weights / self.censoring_weights.mean())

    @property
    def event_rate(self) -> float:
        return float(np.average(self.outcome, weights=self.weights))

    def take(self, rows: Flags) -> "Training":
        return Training(
            self.inputs.take(rows),
            self.outcome[rows],
            self.patients[rows],
            self.folds[rows],
            self.censoring_weights[rows],
        )

    def only(self, names: Collection[str]) -> Self:
        return replace(self, inputs=self.inputs.only(names))

    def held_out(self) -> list[Flags]:
        return [self.folds == fold for fold in np.unique(self.folds)]


def has_a_marker(cohort: Cohort) -> Flags:
    return cohort.markers.notna().any(axis=1).to_numpy(dtype=bool)


def screen_predictors(training: Cohort) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The usable predictors, with rare levels blanked, and a row for every marker and covariate."""
    given, rows = training.predictors, []
    frame = without_rare_values(given, training.patients)
    for name in list(frame):
        column, note = given[name], None
        is_category, n_levels = not pd.api.types.is_numeric_dtype(column), column.nunique()
        if n_levels < 2:
            note = f"left out: {'constant' if n_levels else 'never observed'} in training"
        elif is_category:
            counts = frame[name].value_counts().sort_index().sort_values(ascending=False, kind="stable")
            common = counts.index[:MAX_LEVELS]
            frame[name] = column.where(column.isin(common))
            if len(common) < 2:
                note = f"left out: fewer than two levels have {MIN_PATIENTS} training patients"
            elif len(common) < n_levels:
                note = f"{n_levels - len(common)} of its {n_levels} levels are too rare to learn, and are imputed"
        elif frame[name].isna().all():
            note = f"left out: no value has {MIN_PATIENTS} training patients on each side"
        rows.append(
            {
                "predictor": name,
                "source": "marker" if name in training.markers else "covariate",
                "is_category": is_category,
                "n_observed": column.count(),
                "n_missing": column.isna().sum(),
                "is_candidate": frame[name].nunique() > 1,
                "note": note,
            }
        )
    screened = pd.DataFrame(rows)
    return frame[screened.loc[screened["is_candidate"], "predictor"]], screened
