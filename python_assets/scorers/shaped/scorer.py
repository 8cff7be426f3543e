"""The shaped index as a scorer."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import PositiveInt, ValidationInfo, model_validator

from sepsimart.python_assets.arrays import Floats, Progress
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.plain_data import frame_of, rows_of
from sepsimart.python_assets.scorers.scorer import Kind, Scorer
from sepsimart.python_assets.scorers.shaped.model import ShapedModel, fit_shaped
from sepsimart.python_assets.scorers.validation import Validated
from sepsimart.python_assets.stats.quantiles import Quantiles, rounded_quantiles
from sepsimart.python_assets.study.frozen import Count, Strict
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.settings import IndexSettings


class Summary(Strict):
    baseline: float | None
    effective_parameters: float | None


class Knot(Strict):
    marker: str
    knot: PositiveInt
    value: float
    contribution: float
    n_stays: Count


class ShapedMarker(Strict):
    marker: str
    importance: float | None
    n_observed: Count
    note: str | None


class ShapedData(Summary):
    shaped_curves: list[Knot]
    shaped_markers: list[ShapedMarker]

    @model_validator(mode="after")
    def _is_within_the_panel(self, info: ValidationInfo) -> Self:
        if {row.marker for row in self.shaped_curves} - set(info.context or ()):
            raise ValueError("a curve is for no marker of the panel")
        return self


@dataclass(kw_only=True)
class ShapedIndex(Scorer[ShapedModel]):
    name: str = "bei_shaped"
    label: str = "Shaped index"
    kind: Kind = "index"
    analysis_set: str = "index"
    is_log_odds: bool = True
    settings: IndexSettings = field(default_factory=IndexSettings)
    left_out: frozenset[str] = frozenset()
    """Markers that get no curve."""

    in_sql = True
    tables = ("shaped_model", "shaped_curves", "shaped_markers")
    data_schema = ShapedData

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> list[Self]:
        if not study.runs("index"):
            return []
        # A marker whose curve could not be published must not help in the folds either.
        training = cohort.take(cohort.members("index") & (cohort.folds > 0))
        return [cls(settings=study.index, left_out=_too_rare(_quantiles(training)))]

    def fit(self, stays: Cohort) -> ShapedModel:
        return fit_shaped(stays, self.settings, self.left_out)

    def final_fit(self, stays: Cohort) -> ShapedModel:
        """Redrawn on rounded quantiles, so that no knot is a patient's value."""
        quantiles = _quantiles(stays)
        state = fit_shaped(stays, self.settings, _too_rare(quantiles)).redrawn(quantiles, stays.markers)
        return replace(state, markers=state.marker_table(stays.markers))

    def risk_score(self, state: ShapedModel, stays: Cohort) -> Floats:
        return state.log_odds(stays.markers)

    def explain(self, state: ShapedModel, stays: Cohort) -> pd.DataFrame:
        return state.contributions(stays.markers).assign(baseline=state.baseline)

    def to_data(self, state: ShapedModel) -> dict[str, Any]:
        rows = {"shaped_curves": rows_of(state.curves, Knot), "shaped_markers": rows_of(state.markers, ShapedMarker)}
        return rows_of(_summary(state), Summary)[0] | rows

    def from_data(self, data: dict[str, Any]) -> ShapedModel:
        baseline, effective_parameters = np.array([data["baseline"], data["effective_parameters"]], dtype=float)
        curves = frame_of(data["shaped_curves"], Knot).sort_values(["marker", "knot"])
        return ShapedModel(baseline, curves, effective_parameters, frame_of(data["shaped_markers"], ShapedMarker))

    def n_parameters(self, state: ShapedModel) -> float:
        return state.effective_parameters

    def own_tables(self, validated: Validated[ShapedModel], cohort: Cohort) -> dict[str, pd.DataFrame]:
        state = validated.final.state
        return {"shaped_model": _summary(state), "shaped_curves": state.curves, "shaped_markers": state.markers}


def _quantiles(stays: Cohort) -> dict[str, Quantiles]:
    return {name: rounded_quantiles(stays.markers[name].to_numpy(), stays.patients) for name in stays.markers.columns}


def _too_rare(quantiles: dict[str, Quantiles]) -> frozenset[str]:
    return frozenset(name for name, knots in quantiles.items() if len(knots.values) < 2)


def _summary(state: ShapedModel) -> pd.DataFrame:
    return pd.DataFrame({"baseline": [state.baseline], "effective_parameters": [state.effective_parameters]})
