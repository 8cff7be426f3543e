"""The parts of the study file that describe the cohort: its stays, readings, outcome and variables."""

from collections import Counter
from datetime import date
from itertools import chain
from typing import Literal, Self

from pydantic import Field, model_validator

from sepsimart.python_assets.study.catalogue import Direction, Take
from sepsimart.python_assets.study.covariate_ranges import BodyUnit
from sepsimart.python_assets.study.section import Codes, Interval, Name, Names, Section
from sepsimart.python_assets.study.settings import TimeZone
from sepsimart.python_assets.study.sources import DateColumns, Source


class Stays(Source):
    """A table with one row per hospital stay."""

    id: Name | None = None
    """The column with the stay's id. Without it, stays are numbered from 1."""
    patient: Name | None = None
    """The column with the person's id. No fold, split or bootstrap separates one person's stays."""
    independent: bool = False
    """True if every row is a different person, although a column that looks like a person's id repeats."""
    time_zero: DateColumns | None = None
    """The column with the date or time that hours and days count from, or [date column, time column]."""
    timezone: TimeZone | None = None
    """The zone of the times that name none, such as Europe/Berlin, in the stays and the measurements alike."""
    keep: dict[Name, Codes] = {}
    """The rows that belong to the cohort, as {column: [values]}."""
    visit: Name | None = None
    """Where each stay has a row per visit, the column that names the visit, such as redcap_event_name."""
    at: Names = []
    """The visit whose row is the stay. Everything is taken from it that has no `at` of its own."""

    @model_validator(mode="after")
    def _has_its_visits(self) -> Self:
        if bool(self.visit) != bool(self.at) or (self.visit and not self.id):
            raise ValueError("`visit`, `at` and `id` go together")
        if self.visit and self.fill_down:
            raise ValueError("`visit` needs the id on every row; fill it in, and remove `fill_down`")
        return self


class Measurements(Source):
    """A table with many readings per stay."""

    id: Name
    """The column with the stay's id."""
    code: Name | None = None
    """The column that says what was measured. Without it, each column is a code."""
    value: Name | None = None
    """The column with the reading."""
    unit: Name | None = None
    """The column with each reading's unit."""
    hours: Name | None = None
    """The column with hours since time zero, as 7.5 or 31:20."""
    minutes: Name | None = None
    """The column with minutes since time zero."""
    seconds: Name | None = None
    """The column with seconds since time zero."""
    days: Name | None = None
    """The column with days since time zero, which is day 0."""
    time: DateColumns | None = None
    """The column with a timestamp, or [date column, time column]. It is compared with `stays.time_zero`."""
    visit: Name | None = None
    """The column with each reading's visit, such as T0 or day_3, where there is no time."""
    visits: dict[Name, float] = {}
    """Each visit's hours since time zero, as {label: hours}."""
    keep: dict[Name, Codes] = {}
    """The rows to use, such as final results, as {column: [values]}."""
    entered: DateColumns | None = None
    """The column with the time of entry. Of the results with one stay, code and time, the last entered stands."""
    count_repeats: bool | None = None
    """Whether readings with the same stay, code, time and value each count in a sum, a mean or a median."""
    window_hours: Interval = (0, 24)
    """The readings that count: from the first hour, up to but not including the second."""
    take: Take = "worst"
    """How a stay's usable readings become its value. `change` is the last less the first."""

    @property
    def offsets(self) -> dict[str, str]:
        """The column with the time since time zero, by its unit. Empty where readings have dates or visits."""
        columns = {"hours": self.hours, "minutes": self.minutes, "seconds": self.seconds, "days": self.days}
        return {unit: column for unit, column in columns.items() if column}

    @property
    def time_column(self) -> str | tuple[str, str] | None:
        """The column that places each reading, or its date and time columns."""
        return next(iter(self.offsets.values()), self.time or self.visit)

    @model_validator(mode="after")
    def _is_long_or_wide(self) -> Self:
        if (self.code is None) != (self.value is None):
            raise ValueError("give both `code` and `value` for a long table, or neither for a column per code")
        if self.unit and not self.code:
            raise ValueError("a `unit` column belongs to a long table; give each marker its own `unit` instead")
        if sum(map(bool, (*self.offsets, self.time, self.visit))) != 1:
            raise ValueError(
                "give one of `hours`, `minutes`, `seconds`, `days`, `time` and `visit`, to place readings in the window"
            )
        if bool(self.visit) != bool(self.visits):
            raise ValueError("`visit` goes with `visits`, which gives each label its hours, as in {T0: 0, T24: 24}")
        return self


class Outcome(Section):
    """The binary outcome, and how long each stay was followed."""

    name: Name = "the outcome"
    """What the event is, in words."""
    derived: Literal["hospital_death", "death", "sepsis3", "septic_shock"] | None = None
    """With `records`, an outcome that is found in them, together with its follow-up."""
    column: Name | None = None
    """The column with the outcome's code."""
    positive: Codes = []
    """The codes of an event."""
    negative: Codes = []
    """The codes of no event. A code in none of the lists blocks the run."""
    competing: Codes = []
    """The codes of a competing event, after which the event cannot happen, such as discharge for death in hospital."""
    without_event: Literal["censored", "competing"] | None = None
    """What it means when follow-up ends early with no event: contact was lost, or the event can no longer happen."""
    days: Name | None = None
    """The column with days to the event or to last contact."""
    event_date: DateColumns | None = None
    """The column with the date of the event, such as the date of death."""
    last_contact: DateColumns | None = None
    """The column with the last date on which the patient was known to be free of the event."""
    horizon_days: float | None = Field(None, gt=0)
    """Only an event on or before this day counts."""
    as_of: date | None = None
    """The date up to which outcomes are known."""
    at: Names = []
    """With `stays.visit`, the visit whose row holds the outcome's columns."""

    @property
    def is_mapped(self) -> bool:
        """False only in a study that fits nothing and names no outcome."""
        return bool(self.column or self.event_date or self.derived)

    @property
    def tells_competing(self) -> bool:
        """Whether competing events are told apart from lost contact."""
        return bool(self.competing or self.derived)

    @property
    def is_dated(self) -> bool:
        return bool(self.event_date or self.last_contact)

    @property
    def has_follow_up(self) -> bool:
        return bool(self.days or self.derived) or self.is_dated

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.derived and (others := self.model_fields_set - {"name", "derived", "horizon_days", "as_of"}):
            raise ValueError(f"a `derived` outcome needs no `{min(others)}`; remove it")
        if not self.is_mapped:
            raise ValueError("give the outcome's `column`, or its `event_date`")
        if bool(self.column) != bool(self.positive) or bool(self.column) != bool(self.negative or self.competing):
            raise ValueError("`column`, `positive` and `negative` (or `competing`) go together")
        if self.without_event and not self.has_follow_up:
            raise ValueError("`without_event` needs `days`, or the outcome's dates")
        if self.days and self.is_dated:
            raise ValueError("give follow-up as `days` or as dates, not both")
        if self.event_date and not (self.last_contact or self.as_of):
            raise ValueError("`event_date` needs `last_contact` or `as_of`, to say how long the others were followed")
        if self.horizon_days and not self.has_follow_up:
            raise ValueError("`horizon_days` needs `days`, or `event_date` and `last_contact`")
        if self.as_of and not self.horizon_days:
            raise ValueError("`as_of` needs `horizon_days`")
        return self


class Mapping(Section):
    """Where a marker or covariate is found."""

    column: Name | None = None
    """A column of the stays."""
    at: Names = []
    """With `stays.visit`, the visit whose row holds that column."""
    codes: Names = []
    """Codes in the measurements."""
    missing: Codes = []
    """More spellings of "missing" for this variable alone."""
    range: Interval | None = None
    """The plausible values of a reading, both ends included. A catalogue marker's are in its canonical unit."""


class MarkerMapping(Mapping):
    """A marker: a number with a unit and a bad direction."""

    of: Name | None = None
    """The catalogue's marker that this one is. Without `column` or `codes`, the study's marker whose readings it
    summarises in another way."""
    derived: bool = False
    """Compute it from its inputs: pf_ratio, map or nlr. Measured values, if mapped too, count beside these."""
    unit: Name | None = None
    """The unit that the file uses."""
    unit_column: Name | None = None
    """A column of the stays with each row's unit."""
    unit_spellings: dict[Name, Name] = {}
    """What the file's own spellings or codes of units mean, as {spelling: unit}."""
    direction: Direction | None = None
    """Which values are bad. A marker outside the catalogue needs it."""
    normal: Interval | None = None
    """The normal range of a two-sided marker."""
    take: Take | None = None
    """Overrides `measurements.take`."""
    panel: bool = True
    """False for a marker that is only an input to a derived one."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.column and self.codes) or not (self.column or self.codes or self.derived or self.of):
            raise ValueError("give either `column` or `codes`")
        if self.unit_column and not self.column:
            raise ValueError("`unit_column` goes with `column`; the readings' column of units is `measurements.unit`")
        return self


class CovariateMapping(Mapping):
    """A covariate, for Cox regression, the learners and subgroups. From the measurements, its first reading."""

    type: Literal["number", "category"] = "number"
    """Whether its values are numbers or levels."""
    unit: BodyUnit | None = None
    """For an age, a weight or a height, the file's unit. It sets the plausible range, and converts nothing."""
    levels: dict[Name, Codes] = {}
    """For a category, {level: [its other spellings in this file]}. Any other value is then unusable."""

    @property
    def spellings(self) -> dict[str, list[str]]:
        """By level. Its own name spells it too, unless that is listed for another, as in {0: [1], 1: [2]}."""
        listed = {code.strip().lower() for codes in (*self.levels.values(), self.missing) for code in codes}
        return {level: [*codes, *[level] * (level.lower() not in listed)] for level, codes in self.levels.items()}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.column) == bool(self.codes):
            raise ValueError("give either `column` or `codes`")
        if (self.range or self.unit) and self.type == "category":
            raise ValueError("a category has no `range` and no `unit`")
        if self.levels and self.type != "category":
            raise ValueError("`levels` needs `type: category`")
        lists = [{code.strip().lower() for code in codes} for codes in (*self.levels.values(), self.missing)]
        if twice := [code for code, n in Counter(chain(*lists)).items() if n > 1]:
            raise ValueError(f"{min(twice)!r} is listed twice under `levels` and `missing`; keep one")
        return self


class ComparatorMapping(Section):
    """An existing score to be compared with."""

    column: Name
    """A column of the stays."""
    at: Names = []
    """With `stays.visit`, the visit whose row holds that column."""
    direction: Literal["high_is_bad", "low_is_bad"]
    """Which end means more risk."""
    probability: bool | None = None
    """Whether it is a probability, evaluated as given. By default, if it is high when bad and lies within 0 to 1."""
    missing: Codes = []
    """More spellings of "missing" for this score alone."""
