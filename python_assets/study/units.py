"""Reads a unit as UCUM writes it, or as people do: `10*3/uL`, `x10(9)/L`, `{beats}/min`, `millimoles per litre`.

Case is ignored, since laboratory systems change it.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache


@dataclass(frozen=True)
class Measure:
    """What a unit stands for. Two units with the same dimensions differ only by their sizes."""

    size: Fraction
    dimensions: frozenset[tuple[str, int]] = frozenset()
    analyte: str = ""
    """What the amount is expressed as, where that changes the number: feu, ddu, bun or urea."""


_PREFIXES = {
    "": 0, "k kilo": 3, "d deci": -1, "c centi": -2, "m milli": -3, "u mc micro": -6, "n nano": -9, "p pico": -12,
    "f femto": -15,
}  # fmt: skip
_METRIC = {
    "g gm gram gramme": "g", "mol mole": "mol", "eq val equivalent": "eq", "l litre liter": "l", "u iu ui unit": "u",
    "kat": "kat", "pa pascal": "pa", "s sec second": "s",
}  # fmt: skip
_NUMBERS = {
    "# cell count beat b breath br insp resp respiration": 1,
    "k thou thous thousand tsd": 10**3,
    "lakh": 10**5,
    "million mio": 10**6,
    "giga gpt bil billion": 10**9,
}
_MOLAR = {"mol": 1, "l": -1}
_WORDS: dict[str, tuple[Fraction, dict[str, int]]] = {
    **{
        prefix + word: (Fraction(10) ** power, {dimension: 1})
        for prefixes, power in _PREFIXES.items()
        for prefix in prefixes.split(" ")
        for words, dimension in _METRIC.items()
        for word in words.split()
    },
    **{word: (Fraction(number), {}) for words, number in _NUMBERS.items() for word in words.split()},
    **{word: (Fraction(60), {"s": 1}) for word in ("min", "mn", "minute")},
    **{word: (Fraction(3600), {"s": 1}) for word in ("h", "hr", "hour")},
    **{word: (Fraction(1, 60), {"s": -1}) for word in ("bpm", "rpm", "brpm")},
    **{word: (Fraction(1), {"mmhg": 1}) for word in ("mmhg", "torr")},
    # A dimension of its own, since an INR of 80% is no ratio of 0.8.
    **{word: (Fraction(1), {"%": 1}) for word in ("%", "percent", "pct")},
    "cc": (Fraction(1, 1000), {"l": 1}),
    "mm": (Fraction(1, 10**3), _MOLAR),
    "um": (Fraction(1, 10**6), _MOLAR),
}
_ANALYTE = re.compile(r"feu|ddu|\b(?:bun|urea(?:[ -]n(?:itrogen)?)?)\b")
_PURE_NUMBER = re.compile(r"(points?|pts?|score|ratio|fraction|inr|\[?ph\]?)? ?(units?)?|unitless")
_TEMPERATURE = re.compile(r"\[?(?:[°o]|deg(?:rees?)?[._]?)? ?(?:(c)(?:el|elsius|entigrade)?|(f)(?:ahrenheit)?)\]?")
_REWRITES = (
    (r"(?<=\d),(?=000)", ""),
    (r"x ?(?=10|e\d)", " "),
    (r"10 ?(?:\^|\*\*?|e) ?\+?\(?(-?\d\d?)\)?|10\((\d\d?)\)|\b1?e\+?(\d\d?)", r" 10^\1\2\3 "),
    (r"\b10([369]|12)\b", r"10^\1"),  # the exponent has lost its superscript
    (r"mm[ _]?\[?hg\]?|millimet\w+ of mercury", "mmhg"),
    (r"cu[. ]*mm|cmm|mm[\^*]?3|cubic millimet\w+", "ul"),
    (r"(?<=[gm]) ?%", "/dl"),
    (r"\bper cent\b", "%"),
    (r"\bper\b", "/"),
    (r"[.·⋅*_()\[\]]", " "),
)
_FACTOR = re.compile(r" *(?:10\^(-?\d\d?)|(10{0,12})(?!\d)|([a-z%#]+)(?:\^?(-?[1-3]))?) *")


def unit_key(spelling: str) -> str:
    """The spelling without its case, spaces and typography."""
    return _plain(spelling).replace(" ", "").removesuffix(".0")


@lru_cache(maxsize=4096)
def parse_unit(spelling: str) -> Measure | None:
    """None where some part of the text is no known unit."""
    text = _plain(spelling)
    analytes = {"bun" if len(found) > len("urea") else found for found in _ANALYTE.findall(text)}
    if not text or len(analytes) > 1:
        return None
    # In UCUM, braces hold a comment.
    text = re.sub(r"\{[^{}]*\}", " ", _ANALYTE.sub(" ", text)).strip()
    if _PURE_NUMBER.fullmatch(text) and not analytes:
        return Measure(Fraction(1))
    if temperature := _TEMPERATURE.fullmatch(text):
        return Measure(Fraction(1), frozenset({(temperature[1] or temperature[2], 1)}))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return _product(text, min(analytes, default=""))


def _plain(spelling: str) -> str:
    text = re.sub("(?<![⁰¹²³⁴-⁹⁻^])(?=[⁰¹²³⁴-⁹⁻])", "^", spelling).replace("º", "°")
    return " ".join(unicodedata.normalize("NFKC", text).lower().translate(str.maketrans("μ×−", "ux-")).split())


def _product(text: str, analyte: str) -> Measure | None:
    """Everything after a slash divides, as in mg/100 mL."""
    size, powers = Fraction(1), Counter[str]()
    for place, part in enumerate(text.split("/")):
        if _FACTOR.sub("", part).strip() or ((place or "/" not in text) and not part.strip()):
            return None
        for power_of_ten, number, word, exponent in _FACTOR.findall(part):
            dimensions: dict[str, int]
            if not word:
                factor, dimensions = Fraction(number) if number else Fraction(10) ** int(power_of_ten), {}
            elif known := _WORDS.get(word) or _WORDS.get(word.removesuffix("s")):
                factor, dimensions = known
            else:
                return None
            power = int(exponent or 1) * (-1 if place else 1)
            size *= factor**power
            powers.update({dimension: n * power for dimension, n in dimensions.items()})
    return Measure(size, frozenset(pair for pair in powers.items() if pair[1]), analyte)
