"""Guesses when stays begin and when readings were taken."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import squashed, words_of
from sepsimart.python_assets.inputs.drafting.sample import Column

_CLOCK = r"([01]?[0-9]|2[0-4]):[0-5][0-9](:[0-9.]+)?( ?[AaPp][Mm])?"
_OTHER_DATE = rf".*(birth|dob|death|died|dod|disch|last|seenon|follow|outtime).*|{roles.ENTERED}"
_MAX_VISITS = 60

Key = Literal["hours", "minutes", "seconds", "days", "time", "visit"]
_PER_HOUR: dict[Key, float] = {"minutes": 60, "seconds": 3600, "days": 1 / 24}
_UNITS_OF_TIME: dict[Key, set[str]] = {
    "hours": {"hours", "hour", "hrs", "stunden", "heures", "horas", "ore"},
    "minutes": {"minutes", "mins", "minuten", "minutos", "minuti"},
}


@dataclass(frozen=True)
class Timing:
    key: Key
    """The key of the study file."""
    columns: Sequence[Column]
    """One column, or a date and a time of day."""
    visits: dict[str, float] = field(default_factory=dict)
    """Each label's hours. Empty where the labels do not say."""

    @property
    def tells_draws_apart(self) -> bool:
        """False for visits and bare dates, within which a stay can have several draws."""
        if self.key == "time":
            return len(self.columns) > 1 or _has_clock(self.columns[0])
        return self.key not in ("visit", "days")

    def hours(self, time_zero: "pd.Series[pd.Timestamp] | None") -> "pd.Series[float]":
        """Each row's hours since time zero, near enough to see which markers most stays have."""
        column = self.columns[0]
        if self.key == "time":
            elapsed = moments(self.columns) - time_zero if time_zero is not None else pd.Series(dtype="m8[ns]")
            return elapsed.dt.total_seconds() / 3600
        if self.key == "visit":
            return column.cells.map(self.visits).astype(float)
        if self.key in _PER_HOUR:
            return column.numbers / _PER_HOUR[self.key]
        return Column("", [], column.cells.str.replace(":.*", "", regex=True)).numbers


def moments(columns: Sequence[Column]) -> "pd.Series[pd.Timestamp]":
    texts = columns[0].cells if len(columns) == 1 else (columns[0].cells + " " + columns[1].cells).dropna()
    if columns[0].mostly("[0-9]{4}-.*"):
        return pd.to_datetime(texts, errors="coerce", utc=True, format="ISO8601")
    is_month_first = columns[0].mostly("[0-9]+/(1[3-9]|[23][0-9])/.*", 0)
    with warnings.catch_warnings(action="ignore"):  # pandas warns where it has to guess the format
        return pd.to_datetime(texts, errors="coerce", utc=True, dayfirst=not is_month_first)


def time_zero_among(columns: Sequence[Column]) -> list[Column]:
    dated = [column for column in columns if column.is_dated and not roles.is_named(_OTHER_DATE, column)]
    start = roles.first_named(roles.TIME_ZERO, dated) or next(iter(dated), None)
    return _with_clock(start, columns) if start else []


def timing_among(columns: Sequence[Column]) -> Timing | None:
    numeric = [c for c in columns if c.mostly(r"-?[0-9.,]+|-?[0-9]+:[0-9:]+", 0.9) and not c.is_dated]
    if minutes := roles.first_named(roles.MINUTES, numeric):
        return Timing("minutes", [minutes])
    if hours := roles.first_named(roles.HOURS, numeric):
        return Timing("hours", [hours])
    dated = [c for c in columns if c.is_dated and not roles.is_named(f"{_OTHER_DATE}|{roles.TIME_ZERO}", c)]
    if dated:
        return Timing("time", _with_clock(roles.first_named(roles.WHEN, dated) or dated[0], columns))
    if seconds := roles.first_named(roles.SECONDS, numeric):
        return Timing("seconds", [seconds])
    if offset := roles.first_named(roles.WHEN, numeric):
        if offset.numbers.max() <= offset.n_values <= 10 and offset.mostly("[0-9]+"):  # 1, 2, 3 only give an order
            return Timing("visit", [offset])
        # Few readings are taken more than 30 days into a stay.
        late = offset.numbers.quantile(0.75)
        return Timing("seconds" if late > 720 * 60 else "minutes" if late > 720 else "hours", [offset])
    if visit := visit_among(columns):
        return Timing("visit", [visit], visit_hours(visit))
    if days := roles.first_named(roles.DAYS, numeric):
        return Timing("days", [days])
    for key, words in _UNITS_OF_TIME.items():
        if found := [column for column in numeric if words.intersection(words_of(column.name))]:
            return Timing(key, found[:1])
    return None


def visit_among(columns: Sequence[Column]) -> Column | None:
    """The column of visits: a few labels that recur, and are neither dates nor long ids."""
    few = [column for column in columns if 2 <= column.n_values <= min(_MAX_VISITS, len(column.cells) / 2)]
    labelled = [column for column in few if not (column.is_dated or column.mostly(".*[0-9]{4}.*", 0))]
    by_labels = (column for column in labelled if not column.is_numeric and visit_hours(column))
    return roles.first_named(roles.VISIT, labelled) or next(by_labels, None)


def visit_hours(visit: Column) -> dict[str, float]:
    """Each label's hours, from labels such as baseline, 6h, T24 and Day 3. Empty for T1, T2, T3 and the like."""
    labels = {label: re.sub(r"arm\d.*", "", squashed(label)) for label in visit.cells.unique()}
    numbers = {label: int(found[0]) for label, text in labels.items() if (found := re.search(r"\d+", text))}
    starts = [label for label, text in labels.items() if re.fullmatch(roles.FIRST_VISIT, text)]
    if len(numbers) + len(starts) < len(labels) or any(re.search(r"^\D?-\d|\d[.,]\d", label) for label in labels):
        return {}
    first_day = 0 if starts else min(*numbers.values(), 1)
    counts_hours = max(numbers.values(), default=0) >= 4 * len(labels)
    hours: dict[str, float] = dict.fromkeys(starts, 0)
    for label, number in numbers.items():
        unit = re.sub(r"\d+", "", labels[label]) or ("day" if "day" in words_of(visit.name) else "t")
        if unit in ("d", "day", "days", "tag", "j", "jour", "dia", "giorno", "dag"):
            hours[label] = 24 * (number - first_day)
        elif unit in ("w", "wk", "week", "weeks", "woche", "semaine", "semana"):
            hours[label] = 168 * number
        elif unit in ("h", "th", "hr", "hrs", "hour", "hours") or (unit == "t" and (counts_hours or number == 0)):
            hours[label] = number
        else:
            return {}
    return dict(sorted(hours.items(), key=lambda item: item[1]))


def _has_clock(date: Column) -> bool:
    return date.mostly(r".*[0-9][:h][0-9].*|.* [0-9]+[.][0-9]{2}.*") and not date.mostly(r".* 00:00:00", 0.99)


def _with_clock(date: Column, columns: Sequence[Column]) -> list[Column]:
    """The date's column, followed by its time of day if that is the next column or one named alike."""
    if _has_clock(date):
        return [date]
    stem = re.sub("date|time", "", squashed(date.name))
    alike = [column for column in columns if re.sub("date|time", "", squashed(column.name)) == stem]
    following = columns[columns.index(date) + 1 :][:1]
    return [date, *[column for column in (*alike, *following) if column.mostly(_CLOCK, 0.9)][:1]]
