"""Checks a study's markers against the catalogue."""

from collections.abc import Iterator

from sepsimart.python_assets.errors import did_you_mean
from sepsimart.python_assets.study.catalogue import catalogue, derivations, find_unit, needs_unit, units_of
from sepsimart.python_assets.study.cohort import MarkerMapping


def marker_problems(markers: dict[str, MarkerMapping], *, has_unit_column: bool) -> Iterator[str]:
    for name, mapping in markers.items():
        problems = (
            _direction_problem(name, mapping),
            _unit_problem(name, mapping, has_unit_column),
            _derivation_problem(name, markers) if mapping.derived else None,
        )
        yield from (f"markers.{name}: {problem}" for problem in problems if problem)


def _direction_problem(name: str, mapping: MarkerMapping) -> str | None:
    known = catalogue().get(name)
    direction = mapping.direction or (known.direction if known else None)
    if direction is None:
        return f"it is not in the catalogue, so it needs a `direction`.{did_you_mean(name, catalogue())}"
    if direction == "two_sided" and not (mapping.normal or (known and known.normal)):
        return "a two-sided marker needs `normal: [low, high]`."
    if direction != "two_sided" and mapping.normal:
        return "`normal` goes with `direction: two_sided`."
    return None


def _unit_problem(name: str, mapping: MarkerMapping, has_unit_column: bool) -> str | None:
    if name not in catalogue():
        return None
    choices = ", ".join(unit.name for unit in units_of(name))
    if mapping.unit and not find_unit(name, mapping.unit):
        return f"the unit {mapping.unit!r} is unknown or ambiguous for it. Use one of: {choices}."
    is_read_without_unit = mapping.column or (mapping.codes and not has_unit_column)
    if not mapping.unit and is_read_without_unit and needs_unit(name):
        return f"it needs a `unit`, one of: {choices}."
    return None


def _derivation_problem(name: str, markers: dict[str, MarkerMapping]) -> str | None:
    if name not in derivations():
        return f"only {', '.join(derivations())} can be derived."
    inputs = derivations()[name]
    if not all(needed in markers for needed in inputs):
        return f"to derive it, map {' and '.join(inputs)} too (`panel: false` keeps them out of the analyses)."
    return None
