"""What Unicode and the time zone database know, as small tables, so that DuckDB and Spark read a cell alike."""

import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import product
from typing import Literal
from zoneinfo import ZoneInfo

import pandas as pd
from babel.dates import get_day_names, get_month_names

from sepsimart.python_assets.inputs.landing.fields import Field

# Programs cut these languages' months to any length, as in Sept or Okt, and the short forms never clash.
_SHORTENED_LANGUAGES = ("en", "de", "de_AT", "fr", "es", "it", "pt", "nl")
_OTHER_LANGUAGES = ("ca", "gl", "eu", "da", "sv", "no", "fi", "is", "lb", "cy")
_CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")
_NOT_IN_CLDR = {"mrz": 3, "maerz": 3}  # Windows, and German without umlauts
_WEEK = 7 * 86_400
_WEEKS = range(-3601, 27_656)  # the years 1901 to 2499, outside which no date is used


def standard_tables(fields: Sequence[Field], timezone: str | None) -> dict[str, pd.DataFrame]:
    has_dates = any(field.kind == "date" for field in fields)
    return {
        "unicode_forms": pd.DataFrame([_unicode_forms()], columns=["written", "plain"]),
        "calendar_words": pd.DataFrame(
            _calendar_words() if has_dates else [], columns=["word", "month_number", "is_weekday"]
        ),
        "zone_offsets": pd.DataFrame(
            _zone_offsets(ZoneInfo(timezone)) if timezone else [],
            columns=["week_number", "seconds_before", "changes_at", "seconds_after"],
        ),
    }


@cache
def _unicode_forms() -> tuple[str, str]:
    """Two strings for SQL's `translate`. Unlike full NFKC, they leave raised digits alone: 10² is not 102."""
    forms = {"\N{ARABIC DECIMAL SEPARATOR}": "."}
    for character in map(chr, range(0x80, 0x10000)):
        category = unicodedata.category(character)
        if category == "Nd":
            forms[character] = str(unicodedata.decimal(character))
        elif category in ("Zs", "Pd"):
            forms[character] = " " if category == "Zs" else "-"
        elif unicodedata.decomposition(character).startswith(("<wide>", "<small>")):
            forms[character] = unicodedata.normalize("NFKC", character)[0]
    return "".join(forms), "".join(forms.values())


@cache
def _calendar_words() -> list[tuple[str, int | None, bool]]:
    months: dict[str, set[int]] = defaultdict(set, {word: {number} for word, number in _NOT_IN_CLDR.items()})
    weekdays: set[str] = set()
    for language, context in product((*_SHORTENED_LANGUAGES, *_OTHER_LANGUAGES), _CONTEXTS):
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, context, language).items():
                for word in _spellings(name):
                    shortest = 3 if language in _SHORTENED_LANGUAGES else len(word)
                    for length in range(shortest, len(word) + 1):
                        months[word[:length]].add(number)
            weekdays.update(*map(_spellings, get_day_names(width, context, language).values()))
    # The French "jui" begins both June and July.
    certain = {word: min(numbers) for word, numbers in months.items() if len(numbers) == 1}
    return [(word, certain.get(word), word in weekdays) for word in sorted({*certain, *weekdays})]


def _spellings(name: str) -> set[str]:
    """The name in lower case, with and without accents, and without Catalan's preposition ("de març")."""
    word = name.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", " ").split()[-1].rstrip(".")
    return {word, "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))}


def _zone_offsets(zone: ZoneInfo) -> Iterator[tuple[int, int, int, int]]:
    """The rows of zone_offsets. A time in the hour that autumn repeats is taken as the first of the two."""

    def offset_at(seconds: int) -> int:
        return int((zone.utcoffset(datetime(1970, 1, 1) + timedelta(seconds=seconds)) or timedelta()).total_seconds())

    for week in _WEEKS:
        seconds = range(week * _WEEK, (week + 1) * _WEEK)
        before, after = offset_at(seconds[0]), offset_at(seconds[-1])
        n_before = 0 if before == after else bisect_left(seconds, True, key=lambda at: offset_at(at) == after)
        yield week, before, seconds[n_before], after
