"""The parts of the study file that tune the index, its validation, the gates and the releases."""

import re
from datetime import date
from typing import Annotated, Literal, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from sepsimart.python_assets.errors import did_you_mean
from sepsimart.python_assets.study.section import Codes, Name, Names, Section

Scaling = Literal["min_max", "percentile"]
Binning = Literal["rank", "quantile_edges"]
Share = Annotated[float, Field(ge=0, le=1)]
MIN_COVERAGE = 0.6
"""The share of the panel that a stay needs for the index."""


def _cron(expression: str) -> str:
    if not re.fullmatch(r"@[a-z]+|([\w*,/#-]+ +){4}[\w*,/#-]+", expression):
        raise ValueError("a cron expression has five fields, such as '30 2 * * *' for 02:30 every night")
    return expression


def _time_zone(name: str) -> str:
    if name not in (known := available_timezones()):
        raise ValueError(f"unknown time zone.{did_you_mean(name, known)}")
    return name


Cron = Annotated[Name, AfterValidator(_cron)]
TimeZone = Annotated[Name, AfterValidator(_time_zone)]


class Resources(Section):
    """What DuckDB may use."""

    memory_limit: str = Field("2GB", pattern=r"^[0-9]+(\.[0-9]+)? ?[MGT]i?B$")
    """Such as 500MB or 8GB. Beyond it, DuckDB spills to disk inside the study's folder."""
    threads: int | None = Field(None, ge=1, le=1024)
    """By default, one per core."""


class Releases(Section):
    """What happens to earlier releases."""

    keep: int = Field(10, ge=1)
    """How many are kept, the published one included."""


class IndexSettings(Section):
    """How the Biological Energy Index is fitted."""

    scaling: Scaling = "min_max"
    """Scale by the training minimum and maximum, or by the 5th and 95th percentiles."""
    binning: Binning = "rank"
    """Cut energy into fifths by rank, or at quantile edges as the paper does."""


class HoldoutRule(Section):
    """A holdout by site or by date."""

    column: Name | None = None
    """A column of the stays."""
    values: Codes = []
    """Its values that mark the holdout."""
    after: date | None = None
    """Stays that began after this date are the holdout."""

    @model_validator(mode="after")
    def _is_by_site_or_date(self) -> Self:
        if bool(self.column) != bool(self.values) or bool(self.column) == bool(self.after):
            raise ValueError("give `column` and `values`, or `after`")
        return self


Holdout = Annotated[
    Annotated[float, Field(gt=0, lt=1), Tag("[share]")] | Annotated[HoldoutRule, Tag("[rule]")],
    Discriminator(lambda value: "[rule]" if isinstance(value, dict | HoldoutRule) else "[share]"),
]


class Validation(Section):
    """How scorers are evaluated out of sample."""

    folds: int = Field(5, ge=2, le=100)
    """Folds of the cross-validation."""
    repetitions: int = Field(1, ge=1, le=100)
    """How often the folds are drawn afresh."""
    bootstrap: int = Field(1000, ge=20, le=100_000)
    """Bootstrap draws for the intervals."""
    seed: int = Field(42, ge=0, lt=2**31)
    """Seeds everything that is random."""
    holdout: Holdout = 0.3
    """For `models`: a share of the patients, {column, values}, or {after: DATE}."""


class MarkerGates(Section):
    """Limits for one marker."""

    max_unusable_share: Share
    """Overrides `gates.max_unusable_share`."""


class Gates(Section):
    """The limits of the input gate. Each is recorded in `quality_checks`."""

    max_unusable_share: Share = 0.1
    """Block where more than this share of a variable's values are implausible or unreadable..."""
    min_unusable_count: int = Field(10, ge=1)
    """...and they number at least this many."""
    min_matched_share: Share = 0.5
    """The share of stays that must have a reading, where measurements are mapped."""
    min_events: int = Field(10, ge=2)
    """The fewest events, and the fewest non-events, to fit on."""
    min_covered_share: Share = 0.5
    """The share of stays that must have enough of the panel for the index."""
    max_shrinkage: Share = 0.2
    """How much smaller than the last release the cohort may be. 1 turns the check off, for a rolling cohort."""
    confirmed_units: Names = []
    """Markers whose unit is right although, against a frozen model, they look as if it were not."""
    confirmed_predictors: Names = []
    """Variables that are known at the time of prediction, although they all but equal the outcome."""
    markers: dict[Name, MarkerGates] = {}
    """Limits by marker, covariate or comparator."""
