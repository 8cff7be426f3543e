"""Matches columns to the catalogue. The name must fit, and so must the values, in one of the marker's units."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher, get_close_matches
from functools import cache, lru_cache
from importlib.resources import files

import pandas as pd

from sepsimart.python_assets.inputs.drafting.sample import Column
from sepsimart.python_assets.study.catalogue import Unit, catalogue, needs_unit, spellings_of, units_of
from sepsimart.python_assets.study.units import unit_key

# Words that may stand beside a marker's name without making it another quantity.
_WHEN = "(?:on|at)?(?:admission|adm|admit|baseline|triage|screening|screen)|initial|first|t0|h0|0h|d[01]|day[01]"
_WHICH = "max|min|mean|median|avg|worst|highest|lowest|peak|serum|plasma|blood|arterial|lab|value|level|result"
_HOW = "calculated|calc|measured|noninvasive|invasive|wholeblood"
_AFTER_LONG_NAMES = "total|count|score|scale|abs|absolute|ed|icu|ni|24h|[01]"
_BESIDE = f"(?:{_WHEN}|{_WHICH}|{_HOW}|{_AFTER_LONG_NAMES})*"
_PRESSURE = f"{_BESIDE}(?:bp|nibp|abp|rr|bloodpressure|pressure|blutdruck|pa|ta){_BESIDE}(?:mmhg)?"
MISSING_CODES = (-1, -9, -99, -999, 999, 9999)


@lru_cache(maxsize=4096)
def squashed(text: str) -> str:
    """Letters, digits and the percent sign, without case or accents."""
    return re.sub(r"[^\w%]|_", "", unicodedata.normalize("NFKD", unit_key(text)))


def words_of(name: str) -> list[str]:
    return [squashed(word) for word in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)", name) if word]


@dataclass(frozen=True)
class Synonyms:
    names: frozenset[str]
    pattern: re.Pattern[str]
    doubtful: frozenset[str]
    """Names that other quantities go by too, such as PCT for the plateletcrit, and names that are cut short."""
    loinc_codes: Mapping[str, str]
    """Each code's unit, where the code implies one."""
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
    """The header or a column of units gives the unit and the values agree, so it is no guess."""
    missing_codes: Sequence[int]
    n_other_characters: int
    implausible_share: float
    """The share of values that are implausible in that unit; 0 where they are few, or each has its own unit."""


@cache
def _synonyms() -> dict[str, Synonyms]:
    text = (files("sepsimart.python_assets.inputs.drafting") / "synonyms.csv").read_text(encoding="utf-8")
    known = {}
    for row in csv.DictReader(text.splitlines()):
        marker = row["marker"]
        doubtful = set(map(squashed, row["doubtful_synonyms"].split("|"))) - {""}
        names = {*map(squashed, (marker, catalogue()[marker].label, *row["synonyms"].split("|"))), *doubtful} - {""}
        # Older systems cut names to six or eight letters, as in POTASS.
        whole = squashed(marker)
        doubtful |= {whole[:length] for length in range(6, len(whole)) if marker.isalpha()} - names
        units = {spelling for unit in units_of(marker) for spelling in _unit_spellings(unit)}
        name, unit = f"(?P<name>{_any_of(names | doubtful)})", f"(?:(?:in)?(?P<unit>{_any_of(units)}))?"
        again = f"(?:{_any_of(name for name in names if len(name) > 1)})??"  # as in "Creatine kinase (CK)"
        pattern = re.compile(f"(?P<before>{_BESIDE}){name}{again}(?P<after>{_BESIDE}?){unit}{_BESIDE}")
        codes = dict(code.partition("=")[::2] for code in row["loinc_codes"].split("|") if code)
        usual = (float(row["usual_median_low"]), float(row["usual_median_high"]))
        known[marker] = Synonyms(frozenset(names), pattern, frozenset(doubtful), codes, usual)
    return known


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=lambda word: (-len(word), word)))


@cache
def _unit_spellings(unit: Unit) -> set[str]:
    return {squashed(spelling) for name in (unit.name, unit.bare_name) for spelling in spellings_of(name)} - {"", "1"}


def is_unit(spelling: str) -> bool:
    return any(squashed(spelling) in _unit_spellings(unit) for marker in catalogue() for unit in units_of(marker))


def names_a_marker(label: str, *, surely: bool = False) -> bool:
    """Whether the label is a marker's name or LOINC code. `surely` leaves out doubtful names, such as PT."""
    for known in _synonyms().values():
        parts = _parts(known, label)
        if _loinc(label) in known.loinc_codes or (parts and not (surely and parts["name"] in known.doubtful)):
            return True
    return False


def nearest_marker(column: Column) -> str | None:
    """The marker whose name is most like the column's, or like one of its words."""
    markers = {name: marker for marker, synonyms in _synonyms().items() for name in synonyms.names - synonyms.doubtful}
    wholes = [(re.sub(f"^{_BESIDE}|{_BESIDE}$", "", squashed(label)), 0.7) for label in column.labels]
    words = [(word, 0.85) for label in column.labels for word in words_of(label) if len(word) > 2]
    near = [
        (SequenceMatcher(None, word, name).ratio(), len(name), markers[name])
        for word, cutoff in (*wholes, *words)
        for name in get_close_matches(word, markers, n=1, cutoff=cutoff)
        if len(name) > 3 or name == word
    ]
    return max(near)[-1] if near else None


def match_markers(columns: Iterable[Column]) -> dict[str, list[Match]]:
    """For each marker that some column is named after, those columns: the likeliest first."""
    matches = [match for column in columns for match in _matches_of(column)]
    matches.sort(key=lambda m: (not m.fits, m.is_doubtful, m.n_other_characters, -len(m.column.cells)))
    found = {marker: [match for match in matches if match.marker == marker] for marker in catalogue()}
    return {marker: candidates for marker, candidates in found.items() if candidates}


def _loinc(label: str) -> str:
    return re.sub("(?i)^loinc[/:_ ]*", "", label)


def _parts(synonyms: Synonyms, label: str) -> re.Match[str] | None:
    parts = synonyms.pattern.fullmatch(squashed(label))
    # "icu_hr" and "total_hr" are hours, and "k1" is anything.
    return None if parts and len(parts["name"]) < 3 and re.fullmatch(_AFTER_LONG_NAMES, _beside(parts)) else parts


def _beside(parts: re.Match[str]) -> str:
    return parts["before"] + parts.string[parts.end("name") :].replace(parts["unit"] or "", "", 1)


def _matches_of(column: Column) -> Iterator[Match]:
    if re.fullmatch(_PRESSURE, squashed(column.name)) and column.mostly(r"\d{2,3} ?/ ?\d{2,3}"):
        for marker, other_half in (("sbp", " ?/.*"), ("dbp", ".*/ ?")):
            half = replace(column, cells=column.cells.str.replace(other_half, "", regex=True))
            yield replace(_match(marker, half), column=column)
        return
    for marker, synonyms in _synonyms().items():
        for label in reversed(column.labels):
            if (implied := synonyms.loinc_codes.get(_loinc(label))) is not None:
                yield _match(marker, column, implied=implied)
                break
            if parts := _parts(synonyms, label):
                is_nitrogen = parts["name"] in ("bun", "ureanitrogen")
                match = _match(marker, column, stated=parts["unit"] or "", is_nitrogen=is_nitrogen)
                yield replace(
                    match, is_doubtful=parts["name"] in synonyms.doubtful, n_other_characters=len(_beside(parts))
                )
                break


def _match(marker: str, column: Column, *, stated: str = "", implied: str = "", is_nitrogen: bool = False) -> Match:
    """Checks the values and picks a unit. `stated` is the header's unit, and `implied` a LOINC code's."""
    low, high = _synonyms()[marker].usual_median
    numbers = _numbers(marker, column)
    median = float(numbers.median()) if len(numbers) else math.nan
    stated = stated or (squashed(column.unit) if is_unit(column.unit) else "")
    units = [each for each in units_of(marker) if not stated or stated in _unit_spellings(each)]
    if is_nitrogen or implied.endswith("BUN"):
        units = [each for each in units if not each.name.endswith("urea")]
    fitting = [each for each in units if low <= _canonical(median, each) <= high]
    middle = math.log(max(low, 0.01) * high) / 2
    bottom, top = numbers.quantile([0.1, 0.95])

    def doubts(unit: Unit) -> tuple[float, ...]:
        """What speaks against a unit, most important first. Values cannot tell DDU from FEU, nor BUN from urea."""
        return (
            unit.name != implied,
            unit.is_rare or unit.name.endswith("DDU") or (unit.name.endswith("BUN") and not is_nitrogen),
            not _is_plausible(marker, top, unit),
            _canonical(bottom, unit) < low / 5,
            abs(math.log(max(_canonical(median, unit), 0.01)) - middle),
        )

    best = min(fitting, key=doubts, default=None)
    n_implausible = sum(not _is_plausible(marker, value, best) for value in numbers) if best else 0
    return Match(
        marker=marker,
        column=column,
        fits=best is not None and len(numbers) > len(column.cells) / 10 and numbers.nunique() > 2,
        is_doubtful=False,
        unit=best.name if best and (needs_unit(marker) or best.is_rare) else None,
        is_unit_stated=bool(stated) and len(units) == 1,
        missing_codes=[code for code in recurring_codes(column) if best and not _is_plausible(marker, code, best)],
        n_other_characters=0,
        implausible_share=n_implausible / len(numbers) if n_implausible >= 10 and not column.unit else 0,
    )


def _numbers(marker: str, column: Column) -> "pd.Series[float]":
    if marker.startswith("gcs") and not column.is_numeric:  # E4V5M6, or "4 Spontaneously"
        return column.cells.str.findall(r"\d+").map(lambda parts: float(sum(map(int, parts))))
    return column.numbers[~column.numbers.isin(MISSING_CODES) & column.is_numeric]


def _canonical(value: float, unit: Unit) -> float:
    return (value - unit.subtract_first) * unit.multiply_by / unit.divide_by


def _is_plausible(marker: str, value: float, unit: Unit) -> bool:
    low, high = catalogue()[marker].plausible or (-math.inf, math.inf)
    return low <= _canonical(value, unit) <= high


def recurring_codes(column: Column) -> list[int]:
    """The usual codes for "missing" that recur here."""
    return [code for code in MISSING_CODES if (column.numbers == code).sum() >= 3]
