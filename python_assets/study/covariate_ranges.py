"""The units of an age, a weight and a height, and their plausible ranges unless the study gives its own."""

import re
from typing import Literal

BodyUnit = Literal["years", "months", "weeks", "days", "kg", "lb", "g", "cm", "m", "in"]

# By measure and unit: its range, from the smallest newborn on, and the words for it. Without a unit, an age is in
# years, a weight in kilograms or pounds, and a height in any of the three.
_RANGES: dict[str, dict[BodyUnit | None, tuple[float, float, str]]] = {
    "age": {
        None: (0, 120, ""),
        "years": (0, 120, "y yo yr yrs year years"),
        "months": (0, 1440, "m mo mos mth mths month months"),
        "weeks": (0, 6262, "w wk wks week weeks"),
        "days": (0, 43830, "d day days"),
    },
    "weight": {
        None: (0.2, 700, ""),
        "kg": (0.2, 500, "kg kgs"),
        "lb": (0.4, 1100, "lb lbs pounds"),
        "g": (200, 500_000, "g grams"),
    },
    "height": {
        None: (0.2, 275, ""),
        "cm": (20, 275, "cm"),
        "m": (0.2, 2.75, "m metres meters"),
        "in": (8, 108, "in inch inches"),
    },
}
SIZES: dict[str, dict[BodyUnit, float]] = {
    "age": {"years": 365.25, "months": 365.25 / 12, "weeks": 7, "days": 1},
    "weight": {"kg": 1000, "lb": 453.59237, "g": 1},
    "height": {"cm": 1, "m": 100, "in": 2.54},
}
_OTHER_WORDS = {"patient", "pt", "body", "admission", "adm", "admit", "baseline", "anchor", "at", "on", "in"}


def measure_and_unit(name: str, column: str | None, unit: BodyUnit | None) -> tuple[str | None, BodyUnit | None]:
    """The stated unit settles both. Else the name tells, as in `weight` or `age_months`, with the column's help."""
    for measure, units in _RANGES.items():
        by_word = {word: each for each, (*_, words) in units.items() for word in words.split()}
        if unit and unit in units:
            return measure, unit
        if not unit and set(_words(name)) - _OTHER_WORDS - by_word.keys() == {measure}:
            named = [by_word[word] for word in _words(f"{column or ''} {name}") if word in by_word]
            return measure, named[-1] if named else None
    return None, None


def default_range(measure: str | None, unit: BodyUnit | None) -> tuple[float, float] | None:
    return _RANGES[measure][unit][:2] if measure else None


def unit_words(measure: str | None, unit: BodyUnit | None) -> list[str]:
    """What may follow the number in a cell, as in `64 years`."""
    return _RANGES[measure][unit or ("years" if measure == "age" else None)][2].split() if measure else []


def _words(text: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
