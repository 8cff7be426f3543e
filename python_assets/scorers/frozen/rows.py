"""The rows inside a model file. A count is None where it is of fewer than ten patients."""

from typing import Literal

from pydantic import JsonValue, NonNegativeInt, PositiveInt

from sepsimart.python_assets.study.frozen import Count, Strict
from sepsimart.python_assets.study.models import LearnerName


class Description(Strict):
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


class ShapedBaseline(Strict):
    baseline: float | None
    effective_parameters: float | None


class ShapedKnot(Strict):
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


class LearnerFit(Strict):
    learner: LearnerName
    imputation: PositiveInt
    n_stays: Count
    n_events: Count
    predictors: list[str]
    parameters: dict[str, JsonValue]


class TrainingDistribution(Strict):
    kind: Literal["marker", "covariate", "score"]
    name: str
    n_observed: Count
    n_missing: Count
    n_patients: Count
    median: float | None


class TrainingBin(Strict):
    kind: Literal["marker", "covariate", "score"]
    name: str
    bin: PositiveInt
    value_up_to: float | None
    level: str | None
    n_stays: NonNegativeInt
