"""The tables inside a model file. These columns are format 1: a change needs a new format that still opens this one."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

from sepsimart.python_assets.study.models import LearnerName


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class ScorerRow(Strict):
    scorer: str
    label: str
    kind: str
    analysis_set: str
    twin_of: str | None
    n_parameters: float | None
    intercept: float | None
    slope: float | None
    threshold: float | None


class MarkerWeight(Strict):
    marker: str
    weight: float
    information_gain_bits: float | None
    mutual_information_nats: float | None
    spearman_rho: float | None
    n_observed: NonNegativeInt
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


class ShapedBaseline(Strict):
    baseline: float | None
    effective_parameters: float | None


class ShapedKnot(Strict):
    marker: str
    knot: PositiveInt
    value: float
    contribution: float
    n_stays: NonNegativeInt


class ShapedMarker(Strict):
    marker: str
    importance: float | None
    n_observed: NonNegativeInt
    note: str | None


class LearnerRow(Strict):
    scorer: str
    label: str
    kind: Literal["learner", "comparator", "twin"]
    twin_of: str | None
    learner: LearnerName
    imputation: PositiveInt
    n_stays: NonNegativeInt
    n_events: NonNegativeInt
    threshold: float | None
    predictors: str
    parameters: str


class ImputerRow(Strict):
    imputation: PositiveInt
    parameters: str


class TrainingDistribution(Strict):
    kind: Literal["marker", "score"]
    name: str
    n_observed: NonNegativeInt
    n_missing: NonNegativeInt
    n_patients: PositiveInt
    median: float | None


class TrainingBin(Strict):
    kind: Literal["marker", "score"]
    name: str
    bin: PositiveInt
    value_up_to: float | None
    n_stays: PositiveInt


class Tables(Strict):
    """Named after the published tables that they come from."""

    scorers: list[ScorerRow]
    marker_weights: list[MarkerWeight]
    energy_tiers: list[EnergyTier]
    shaped_model: list[ShapedBaseline]
    shaped_curves: list[ShapedKnot]
    shaped_markers: list[ShapedMarker]
    model_parameters: list[LearnerRow]
    model_imputers: list[ImputerRow]
    training_distributions: list[TrainingDistribution]
    training_bins: list[TrainingBin]

    @classmethod
    def columns(cls, table: str) -> dict[str, object]:
        """Each column's type."""
        [row] = get_args(cls.model_fields[table].annotation)
        return {name: column.annotation for name, column in row.model_fields.items()}
