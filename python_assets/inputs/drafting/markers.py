"""Matches columns to the catalogue. The name must fit, and so must the values, in one of the marker's units."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from sepsimart.python_assets.inputs.drafting.sample import Column
from sepsimart.python_assets.study.catalogue import Unit, catalogue, needs_unit, spellings_of, unit_key, units_of

# Words that may stand beside a marker's name without making it another quantity.
_WHEN = "(?:on|at)?(?:admission|adm|admit|baseline|triage|screening|screen)|initial|first|t0|h0|0h|d[01]|day[01]"
_WHICH = "max|min|mean|median|avg|worst|highest|lowest|peak|serum|plasma|blood|arterial|lab|value|level|result"
_AFTER_LONG_NAMES = "total|count|score|scale|abs|absolute|ed|icu|24h|[01]"
_MISSING_CODES = (-1, -9, -99, -999, 999, 9999)


def squashed(text: str) -> str:
    """Letters, digits and the percent sign, without case or accents."""
    return re.sub(r"[^\w%]|_", "", unicodedata.normalize("NFKD", unit_key(text)))


@dataclass(frozen=True)
class Synonyms:
    pattern: re.Pattern[str]
    doubtful: frozenset[str]
    """Names that other quantities go by too, such as PCT for the plateletcrit."""
    loinc_codes: frozenset[str]
    usual_median: tuple[float, float]
    """Where a cohort's median can lie, in the canonical unit."""


@dataclass(frozen=True)
class Match:
    marker: str
    column: Column
    fits: bool
    """Whether the values could be this marker's."""
    is_doubtful: bool
    unit: str | None
    is_unit_stated: bool
    """The header gives the unit and the values agree, so it is no guess."""
    missing_codes: Sequence[int]
    n_other_characters: int


@cache
def _synonyms() -> dict[str, Synonyms]:
    text = (files("sepsimart.python_assets.inputs.drafting") / "synonyms.csv").read_text(encoding="utf-8")
    known = {}
    for row in csv.DictReader(text.splitlines()):
        marker = row["marker"]
        doubtful = frozenset(map(squashed, row["doubtful_synonyms"].split("|"))) - {""}
        names = {*map(squashed, (marker, catalogue()[marker].label, *row["synonyms"].split("|"))), *doubtful} - {""}
        units = {spelling for unit in units_of(marker) for spelling in _unit_spellings(unit)}
        beside = f"(?:{_WHEN}|{_WHICH}|{_AFTER_LONG_NAMES})*"
        pattern = (
            f"(?P<before>{beside})(?P<name>{_any_of(names)})(?P<after>{beside}?)(?P<unit>{_any_of(units)})?{beside}"
        )
        usual = (float(row["usual_median_low"]), float(row["usual_median_high"]))
        known[marker] = Synonyms(re.compile(pattern), doubtful, frozenset(row["loinc_codes"].split("|")) - {""}, usual)
    return known


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


def _unit_spellings(unit: Unit) -> set[str]:
    return {squashed(spelling) for name in (unit.name, unit.bare_name) for spelling in spellings_of(name)} - {"", "1"}


def match_markers(columns: Iterable[Column]) -> dict[str, list[Match]]:
    """For each marker that some column is named after, those columns: the likeliest first."""
    matches = [match for column in columns for match in _matches_of(column)]
    matches.sort(key=lambda match: (not match.fits, match.is_doubtful, match.n_other_characters))
    found = {marker: [match for match in matches if match.marker == marker] for marker in catalogue()}
    return {marker: candidates for marker, candidates in found.items() if candidates}


def _matches_of(column: Column) -> Iterator[Match]:
    for marker, synonyms in _synonyms().items():
        if re.sub("(?i)^loinc[/:]", "", column.name) in synonyms.loinc_codes:
            yield _judged(marker, column, name="", unit="", n_other=0)
            continue
        for label in reversed(column.labels):
            parts = synonyms.pattern.fullmatch(squashed(label))
            # "icu_hr" and "total_hr" are hours, and "k1" is anything.
            if parts and not (len(parts["name"]) < 3 and re.search(f"^(?:{_AFTER_LONG_NAMES})$", _beside(parts))):
                yield _judged(marker, column, name=parts["name"], unit=parts["unit"] or "", n_other=len(_beside(parts)))
                break


def _beside(parts: re.Match[str]) -> str:
    return parts["before"] + parts.string[parts.end("name") :].replace(parts["unit"] or "", "", 1)


def _judged(marker: str, column: Column, *, name: str, unit: str, n_other: int) -> Match:
    synonyms = _synonyms()[marker]
    low, high = synonyms.usual_median
    numbers = column.numbers[~column.numbers.isin(_MISSING_CODES)]
    median = float(numbers.median()) if len(numbers) else math.nan
    units = [each for each in units_of(marker) if unit in _unit_spellings(each)] if unit else list(units_of(marker))
    if name in ("bun", "ureanitrogen"):
        units = [each for each in units if "urea" not in each.name]
    fitting = [each for each in units if low <= _canonical(median, each) <= high]
    middle = math.log(max(low, 0.01) * high) / 2
    best = min(fitting, key=lambda each: abs(math.log(max(_canonical(median, each), 0.01)) - middle), default=None)
    return Match(
        marker=marker,
        column=column,
        fits=best is not None and column.is_numeric and numbers.nunique() > 2,
        is_doubtful=name in synonyms.doubtful,
        unit=best.name if best and needs_unit(marker) else None,
        is_unit_stated=bool(unit) and len(units) == 1,
        missing_codes=_missing_codes(marker, column, best) if best else [],
        n_other_characters=n_other,
    )


def _canonical(value: float, unit: Unit) -> float:
    return (value - unit.subtract_first) * unit.multiply_by / unit.divide_by


def _missing_codes(marker: str, column: Column, unit: Unit) -> list[int]:
    """The usual codes for "missing" that recur here and cannot be values."""
    low, high = catalogue()[marker].plausible or (-math.inf, math.inf)
    implausible = (code for code in _MISSING_CODES if not low <= _canonical(code, unit) <= high)
    return [code for code in implausible if (column.numbers == code).sum() >= 3]
