"""The marker catalogue, read from the dbt seeds that also convert the units in SQL."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal, cast

Direction = Literal["high_is_bad", "low_is_bad", "two_sided"]

# Applied to lower-case text. The macro `unit_key` does the same to a file's unit column.
_UNIT_CHARACTERS = str.maketrans("µμ×³⁹º", "uux39°", " ")


@dataclass(frozen=True)
class Marker:
    """What the statistics need to know about a marker. Every number is in `unit`."""

    name: str
    label: str
    unit: str
    direction: Direction
    plausible: tuple[float, float] | None = None
    normal: tuple[float, float] | None = None


@dataclass(frozen=True)
class Unit:
    """A unit that a marker may arrive in: canonical = (value - subtract_first) * multiply_by / divide_by."""

    name: str
    multiply_by: float
    divide_by: float
    subtract_first: float
    bare_name: str  # how laboratories write it when they leave out what makes it unambiguous; else empty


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
        )
        for row in read_seed("marker_catalogue")
    }


@cache
def derivations() -> dict[str, tuple[str, str]]:
    """The markers that can be derived, each with its two inputs."""
    return {row["marker"]: (row["first_input"], row["second_input"]) for row in read_seed("marker_derivations")}


@cache
def units_of(marker: str) -> tuple[Unit, ...]:
    """The marker's units, the canonical one first; none for a marker outside the catalogue."""
    return tuple(
        Unit(
            row["unit"],
            float(row["multiply_by"]),
            float(row["divide_by"]),
            float(row["subtract_first"]),
            row["bare_unit"],
        )
        for row in read_seed("marker_units")
        if row["marker"] == marker
    )


def needs_unit(marker: str) -> bool:
    """Whether the same number could mean different amounts of this marker."""
    return len({(unit.multiply_by, unit.divide_by, unit.subtract_first) for unit in units_of(marker)}) > 1


def unit_key(spelling: str) -> str:
    return spelling.lower().translate(_UNIT_CHARACTERS)


@cache
def spellings_of(unit: str) -> frozenset[str]:
    """The keys of every usual way to write a unit."""
    others = (row["spelling"] for row in read_seed("unit_spellings") if row["unit"] == unit)
    return frozenset(map(unit_key, (unit, *others)))


def find_unit(marker: str, spelling: str) -> Unit | None:
    return next((unit for unit in units_of(marker) if unit_key(spelling) in spellings_of(unit.name)), None)
