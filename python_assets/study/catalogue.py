"""The marker catalogue and each marker's units, read from the dbt seeds."""

import csv
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Literal, cast

from sepsimart.python_assets.study.units import Measure, parse_unit, unit_key

Direction = Literal["high_is_bad", "low_is_bad", "two_sided"]
Take = Literal["worst", "first", "last", "median", "mean", "sum", "change"]


@dataclass(frozen=True)
class Marker:
    """What the statistics need to know about a marker. Every number is in `unit`."""

    name: str
    label: str
    unit: str
    direction: Direction
    plausible: tuple[float, float] | None = None
    """Of one reading."""
    normal: tuple[float, float] | None = None
    take: Take | None = None
    of: str | None = None
    """The catalogue's marker that this one is; None for a study's own."""

    @property
    def is_level(self) -> bool:
        """Whether its value is on the scale of a reading, which a sum or a change is not."""
        return self.take not in ("sum", "change")


@dataclass(frozen=True)
class Unit:
    """A unit that a marker may arrive in: canonical = (value - subtract_first) * multiply_by / divide_by."""

    name: str
    multiply_by: float = 1
    divide_by: float = 1
    subtract_first: float = 0
    bare_name: str = ""
    """How laboratories write it when they leave out what makes it unambiguous."""
    is_rare: bool = False
    """A study that names no unit does not mean this one."""


def read_seed(name: str) -> list[dict[str, str]]:
    text = (files("sepsimart") / "dbt_project" / "seeds" / f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


@cache
def catalogue() -> dict[str, Marker]:
    return {
        row["marker"]: Marker(
            name=row["marker"],
            label=row["label"],
            unit=row["unit"],
            direction=cast(Direction, row["direction"]),
            plausible=(float(row["plausible_low"]), float(row["plausible_high"])),
            normal=(float(row["normal_low"]), float(row["normal_high"])) if row["normal_low"] else None,
            take=cast(Take, row["take"]) or None,
            of=row["marker"],
        )
        for row in read_seed("marker_catalogue")
    }


@cache
def is_reserved(name: str) -> bool:
    """Whether the name always means the catalogue's marker. Under any other, `direction` defines the study's own."""
    return any(row["marker"] == name and row["name_is_reserved"] == "true" for row in read_seed("marker_catalogue"))


@cache
def derivations() -> dict[str, tuple[str, str]]:
    """The markers that can be derived, each with its two inputs."""
    return {row["marker"]: (row["first_input"], row["second_input"]) for row in read_seed("marker_derivations")}


@cache
def units_of(marker: str | None) -> tuple[Unit, ...]:
    """The marker's units, the canonical one first; none for a marker outside the catalogue."""
    return tuple(
        Unit(
            row["unit"],
            float(row["multiply_by"]),
            float(row["divide_by"]),
            float(row["subtract_first"]),
            row["bare_unit"],
            row["is_rare"] == "true",
        )
        for row in read_seed("marker_units")
        if row["marker"] == marker
    )


def needs_unit(marker: str) -> bool:
    """Whether the same number could mean different amounts of this marker."""
    usual = (unit for unit in units_of(marker) if not unit.is_rare)
    return len({(unit.multiply_by, unit.divide_by, unit.subtract_first) for unit in usual}) > 1


@cache
def spellings_of(unit: str) -> frozenset[str]:
    """The keys of the usual ways to write a unit, for finding it inside a column's name."""
    others = (row["spelling"] for row in read_seed("unit_spellings") if row["unit"] == unit)
    return frozenset(map(unit_key, (unit, *others)))


def find_unit(marker: str, spelling: str) -> Unit | None:
    """One of the marker's units, or a multiple of one, such as umol/L for lactate."""
    return _nearest(units_of(marker), spelling)


def own_unit(unit: str, spelling: str) -> Unit | None:
    """The conversion to the unit of a marker outside the catalogue, which may be one that no rule knows."""
    return Unit(unit) if unit_key(spelling) == unit_key(unit) else _nearest((Unit(unit),), spelling)


def _nearest(units: tuple[Unit, ...], spelling: str) -> Unit | None:
    if (given := parse_unit(spelling) or parse_unit(unit_key(spelling))) is None:
        return None
    measures = [(unit, measure) for unit in units if (measure := parse_unit(unit.name))]
    if same := [unit for unit, measure in measures if measure == given]:
        return same[0]
    for unit, measure in measures:
        if given.dimensions and given == Measure(given.size, measure.dimensions, measure.analyte):
            times = given.size / measure.size
            multiply_by, divide_by = unit.multiply_by * times.numerator, unit.divide_by * times.denominator
            return replace(unit, name=spelling, multiply_by=multiply_by, divide_by=divide_by, bare_name="")
    # For a count of cells, G is giga.
    return _nearest(units, "10^9/L") if unit_key(spelling) == "g/l" else None
