"""What a model file says of the study that fitted it. The fitted scorers are in `scorers/frozen`."""

import os
from abc import abstractmethod
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from sepsimart.python_assets.study.catalogue import Direction, Marker, Take, is_reserved
from sepsimart.python_assets.study.covariate_ranges import BodyUnit

Bounds = tuple[float, float]
Count = NonNegativeInt | None
"""None where it is of fewer than ten patients."""


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Origin(Strict):
    """Where the model came from, as `frozen_model` shows it."""

    model_id: str
    study: str
    release_id: str = Field(pattern=r"^[0-9-]+$")
    sepsimart_version: str
    outcome_name: str
    horizon_days: float | None
    n_stays: Count
    n_events: Count


class PanelMarker(Strict):
    label: str
    unit: str
    direction: Direction
    range: Bounds | None
    normal: Bounds | None
    take: Take | None
    """None where training had one value per stay."""
    of: str | None = None
    """The catalogue's marker that it is, where its name alone does not settle that."""

    @model_validator(mode="after")
    def _has_its_normal_range(self) -> Self:
        if (self.direction == "two_sided") != bool(self.normal):
            raise ValueError("`normal` goes with `two_sided`")
        return self


class Covariate(Strict):
    type: Literal["number", "category"]
    range: Bounds | None
    unit: BodyUnit | None = None
    rare_share: float = Field(ge=0, le=1)
    """About how many of training's values had a level too rare for the file to name."""


class Comparator(Strict):
    direction: Literal["high_is_bad", "low_is_bad"]
    probability: bool | None
    """Whether it is evaluated as given. None where format 1 leaves that to the values."""


class Derivation(Strict):
    """How a study with `records` derived its markers and its outcome."""

    definitions: str
    time_zero: str
    outcome: str | None


class TrainingStudy(Strict):
    """The outcome and the inputs that a frozen model expects of any study that uses it."""

    origin: Origin
    window_hours: Bounds | None
    """None where training had no measurements."""
    had_follow_up: bool
    """Without it, the outcome's column may imply a horizon that the model does not know."""
    markers: dict[str, PanelMarker] = Field(min_length=1)
    covariates: dict[str, Covariate]
    """Those that the learners or their imputer read, or all of them where `course` or a user's scorer may."""
    comparators: dict[str, Comparator]
    records: Derivation | None = None
    within_hours: int | None = None
    """How far ahead its course score looks, if that is an early warning."""

    @property
    @abstractmethod
    def analyses(self) -> set[str]:
        """Those whose scorers the model holds."""

    @property
    @abstractmethod
    def levels(self) -> dict[str, list[str]]:
        """By variable that the scorers read, the levels that they know; none for a number."""

    def marker(self, name: str) -> Marker:
        entry = self.markers[name]
        of = name if is_reserved(name) else entry.of
        return Marker(name, entry.label, entry.unit, entry.direction, entry.range, entry.normal, entry.take, of)


def private_file(model_file: Path) -> Path:
    """Where the record of a model's training stays lies: model.private.parquet beside model.json."""
    file = Path(os.path.realpath(model_file))
    return file.with_name(f"{file.name.removesuffix('.json')}.private.parquet")
