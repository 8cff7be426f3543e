"""The terms of the Cox regression, and why one cannot be estimated."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sepsimart.python_assets.analyses.survival.follow_up import FollowUp
from sepsimart.python_assets.analyses.survival.likelihood import RiskSets
from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.imputation.variable import MAX_INDICATORS
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.energy import distance_or_value
from sepsimart.python_assets.study.catalogue import Marker

MIN_OBSERVED = 20
SEPARATING = "dropped: it separates the events from the other stays, so its hazard ratio is 0 or infinite"


@dataclass(frozen=True)
class Term:
    """A number, or one level of a category."""

    variable: str
    level: str | None = None

    @property
    def name(self) -> str:
        return self.variable if self.level is None else f"{self.variable}={self.level}"

    def values(self, predictors: pd.DataFrame) -> Floats:
        column = predictors[self.variable]
        if self.level is None:
            return column.to_numpy(dtype=float)
        return np.where(column.isna(), np.nan, column == self.level)


def predictors_of(cohort: Cohort) -> pd.DataFrame:
    """Markers, then covariates. A two-sided marker enters as its distance outside the normal range."""
    markers = {
        marker.name: distance_or_value(cohort.markers[marker.name].to_numpy(), marker) for marker in cohort.panel
    }
    return pd.DataFrame(markers, cohort.markers.index).join(cohort.covariates)


def unit_of(marker: Marker) -> str:
    per = "per 1 " + {"": "unit", "points": "point"}.get(marker.unit, marker.unit)
    return f"{per} outside {marker.normal[0]:g} to {marker.normal[1]:g}" if marker.normal else per


def candidate_terms(predictors: pd.DataFrame, follow_up: FollowUp) -> dict[Term, str | None]:
    """Each term, with the reason to drop it that its observed values give. A reference level has no term."""
    terms: dict[Term, str | None] = {}
    for name in predictors.columns:
        column = predictors[name]
        levels = [] if pd.api.types.is_numeric_dtype(column) else _levels(column, follow_up)
        if column.isna().all():
            terms[Term(name)] = "dropped: never observed"
        elif column.nunique() == 1:
            terms[Term(name)] = "dropped: constant"
        elif column.count() < min(MIN_OBSERVED, len(column) / 2):
            terms[Term(name)] = f"dropped: observed in fewer than {MIN_OBSERVED} stays, too few to impute from"
        elif len(levels) > MAX_INDICATORS + 1:
            terms[Term(name)] = f"dropped: more than {MAX_INDICATORS + 1} levels"
        else:
            observed = column.notna().to_numpy()
            risk_sets = RiskSets(follow_up.take(observed))
            for term in [Term(name, level) for level in sorted(levels[1:])] or [Term(name)]:
                terms[term] = SEPARATING if _separates(term.values(predictors)[observed], risk_sets) else None
    return terms


def _levels(column: "pd.Series[str]", follow_up: FollowUp) -> list[str]:
    """A category's levels, with the reference first: the commonest level that has an event."""
    tally = pd.Series(follow_up.event, column.index).groupby(column).agg(["any", "size"])
    return list(tally.sort_values(["any", "size"], ascending=False, kind="stable").index)


def _separates(values: Floats, risk_sets: RiskSets) -> bool:
    """Whether every event had the highest value among those at risk, or every event the lowest."""
    at_events = values[risk_sets.events]
    return any((at_events == risk_sets.at_risk(values, extreme)).all() for extreme in (np.maximum, np.minimum))


def first_collinear(terms: Floats, follow_up: FollowUp) -> int | None:
    """The first column that the earlier ones determine, among the stays at risk of any event."""
    at_risk = terms[follow_up.days >= follow_up.days[follow_up.event].min()]
    centred = at_risk - at_risk.mean(axis=0)
    unexplained = np.abs(np.diag(np.linalg.qr(centred, mode="r")))
    collinear = unexplained <= 1e-6 * np.linalg.norm(centred, axis=0)[: len(unexplained)]
    return int(collinear.argmax()) if collinear.any() else None
