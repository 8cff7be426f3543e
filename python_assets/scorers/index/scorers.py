"""The Biological Energy Index as a scorer, with its entropy weights and with equal ones."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, ValidationInfo, model_validator

from sepsimart.python_assets.arrays import Floats, Progress
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.index.model import TIERS, IndexModel, fit_equal_index, fit_index
from sepsimart.python_assets.scorers.plain_data import frame_of, rows_of
from sepsimart.python_assets.scorers.scorer import Kind, Scorer
from sepsimart.python_assets.scorers.validation import Validated
from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.frozen import Count, Strict
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.settings import IndexSettings


class MarkerWeight(Strict):
    marker: str
    weight: float
    information_gain_bits: float | None
    mutual_information_nats: float | None
    spearman_rho: float | None
    n_observed: Count
    direction_agrees: bool | None
    equal_weight: float
    is_logged: bool
    scale_low: float | None
    scale_high: float | None
    mean_energy: float | None
    note: str | None


class EnergyTier(Strict):
    energy_tier: str
    bei_above: float | None
    bei_up_to: float | None


class IndexData(Strict):
    marker_weights: list[MarkerWeight]
    energy_tiers: list[EnergyTier] = Field(min_length=3, max_length=3)

    @model_validator(mode="after")
    def _covers_the_panel(self, info: ValidationInfo) -> Self:
        if sorted(row.marker for row in self.marker_weights) != info.context:
            raise ValueError("the weights are not the panel's")
        return self


class SharedScales(Strict):
    """A model file holds the scales once, in the data of the index."""

    scales_of: Literal["bei"]


@dataclass(kw_only=True)
class EntropyIndex(Scorer[IndexModel]):
    name: str = "bei"
    label: str = "Biological Energy Index"
    kind: Kind = "index"
    analysis_set: str = "index"
    variant_of: str | None = None
    settings: IndexSettings = field(default_factory=IndexSettings)
    panel: tuple[Marker, ...] = ()
    """For `from_data`, since the data has no directions or normal ranges."""

    in_sql = True
    tables = ("marker_weights", "energy_tiers", "index_validation")
    data_schema: ClassVar[type[Strict]] = IndexData

    @classmethod
    def for_study(cls, study: Study, cohort: Cohort, progress: Progress) -> list[Self]:
        return [cls(settings=study.index, panel=cohort.panel)] if study.runs("index") else []

    def fit(self, stays: Cohort) -> IndexModel:
        return fit_index(stays.markers.to_numpy(), stays.outcome, stays.panel, self.settings)

    def risk_score(self, state: IndexModel, stays: Cohort) -> Floats:
        return 1 - state.bei(stays.markers.to_numpy())

    def explain(self, state: IndexModel, stays: Cohort) -> pd.DataFrame:
        """The model `int_index_explanations` does the same in SQL."""
        energies, means = state.energies(stays.markers.to_numpy()), np.nan_to_num(state.column("mean_energy"))
        weights = pd.DataFrame(energies, stays.markers.index, stays.markers.columns).notna() * state.column("weight")
        shares, mean_index = weights.div(weights.sum(axis=1), axis=0), state.column("weight") @ means
        terms = shares * (means - energies)
        return terms.assign(baseline=1 - mean_index, missing_markers=mean_index - shares.to_numpy() @ means)

    def to_data(self, state: IndexModel) -> dict[str, Any]:
        return {
            "marker_weights": rows_of(state.parameters, MarkerWeight),
            "energy_tiers": rows_of(_tiers(state).sort_values("energy_tier"), EnergyTier),
        }

    def from_data(self, data: dict[str, Any]) -> IndexModel:
        weights, tiers = frame_of(data["marker_weights"], MarkerWeight), frame_of(data["energy_tiers"], EnergyTier)
        parameters = weights.set_index("marker").loc[[marker.name for marker in self.panel]].reset_index()
        first, second = tiers.set_index("energy_tier").loc[list(TIERS[:2]), "bei_up_to"]
        return IndexModel(self.panel, parameters, (first, second))

    def n_parameters(self, state: IndexModel) -> float:
        """Weights that sum to 1, and the slope of the logistic map."""
        return float((state.column("weight") > 0).sum())

    def own_tables(self, validated: Validated[IndexModel], cohort: Cohort) -> dict[str, pd.DataFrame]:
        state = validated.final.state
        return {
            "marker_weights": state.parameters,
            "energy_tiers": _tiers(state),
            "index_validation": out_of_sample_index(validated, cohort),
        }


@dataclass(kw_only=True)
class EqualIndex(EntropyIndex):
    name: str = "bei_equal"
    label: str = "Index with equal weights"

    data_schema = SharedScales

    def fit(self, stays: Cohort) -> IndexModel:
        return fit_equal_index(stays.markers.to_numpy(), stays.panel, self.settings.scaling)

    def final_fit(self, stays: Cohort) -> IndexModel:
        """With the mean energies, which only its explanation needs."""
        return super().fit(stays).with_equal_weights()

    def from_data(self, data: dict[str, Any]) -> IndexModel:
        return super().from_data(data).with_equal_weights()

    def n_parameters(self, state: IndexModel) -> float:
        return 1

    def own_tables(self, validated: Validated[IndexModel], cohort: Cohort) -> dict[str, pd.DataFrame]:
        return {}


def out_of_sample_index(validated: Validated[IndexModel], cohort: Cohort) -> pd.DataFrame:
    """Each stay's index, tipping marker and tier under a fit that did not see it, indexed like the cohort."""
    return stack(
        index_values(state, cohort.take(rows)).assign(validation=validation)
        for validation, state, rows in validated.held_out
    ).sort_index()


def index_values(state: IndexModel, stays: Cohort) -> pd.DataFrame:
    values = stays.markers.to_numpy()
    bei = state.bei(values)
    labels = {"tipping_marker": state.tipping_markers(values), "energy_tier": state.tiers(bei)}
    return pd.DataFrame({"stay_id": stays.stays["stay_id"], "bei": bei, **labels})


def _tiers(state: IndexModel) -> pd.DataFrame:
    cuts = state.tier_cuts
    return pd.DataFrame({"energy_tier": TIERS, "bei_above": [np.nan, *cuts], "bei_up_to": [*cuts, np.nan]})
