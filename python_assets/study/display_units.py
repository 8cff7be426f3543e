"""The study key `display_units`: how a stored value becomes the one that people read."""

from collections.abc import Iterator
from dataclasses import dataclass

from sepsimart.python_assets.study.catalogue import Marker, find_unit, own_unit, units_of
from sepsimart.python_assets.study.covariate_ranges import SIZES, BodyUnit, measure_and_unit, unit_words
from sepsimart.python_assets.study.schema import Study, unknown_names


@dataclass(frozen=True)
class Conversion:
    """shown = stored * factor + offset. A difference of two values, such as an SD, takes the factor alone."""

    unit: str
    factor: float = 1
    offset: float = 0
    is_level: bool = True
    """False for a change between two readings, which is such a difference."""


def conversions(study: Study) -> dict[str, Conversion]:
    return {name: _conversion(study, name, unit) for name, unit in study.display_units.items()}


def display_unit_problems(study: Study) -> Iterator[str]:
    yield from unknown_names("display_units", study.display_units, study.variables, "marker, covariate or comparator")
    for name, unit in study.display_units.items():
        try:
            _conversion(study, name, unit)
        except ValueError as error:
            yield f"display_units.{name}: {error}"


def _conversion(study: Study, name: str, unit: str) -> Conversion:
    if name in study.markers or (study.frozen and name in study.frozen.markers):
        return _of_marker(study.marker(name), unit)
    mapping = study.covariates.get(name)
    covariate = mapping or (study.frozen.covariates.get(name) if study.frozen else None)
    if not covariate:
        return Conversion(unit)
    if covariate.type == "category":
        raise ValueError("a category has no unit.")
    measure, stored = measure_and_unit(name, mapping.column if mapping else None, covariate.unit)
    if measure:
        return _of_body_measure(measure, stored or ("years" if measure == "age" else None), unit)
    if len(units_of(name)) > 1:
        raise ValueError(
            "a covariate's values are not converted. Map it under `markers`, or put the unit in its label."
        )
    return Conversion(unit)


def _of_marker(marker: Marker, unit: str) -> Conversion:
    if not marker.unit:
        return Conversion(unit)
    found = find_unit(marker.of, unit) if marker.of else own_unit(marker.unit, unit)
    if not found:
        choices = ", ".join(each.name for each in units_of(marker.of)) or marker.unit
        raise ValueError(f"the unit {unit!r} is unknown or ambiguous for it. Use one of: {choices}.")
    if found.subtract_first and marker.take == "sum":
        raise ValueError(f"a sum of readings cannot be converted to {unit!r}.")
    return Conversion(unit, found.divide_by / found.multiply_by, found.subtract_first, marker.is_level)


def _of_body_measure(measure: str, stored: BodyUnit | None, unit: str) -> Conversion:
    sizes = SIZES[measure]
    shown = next((each for each in sizes if unit.lower() in unit_words(measure, each)), None)
    if not shown:
        raise ValueError(f"the unit {unit!r} is unknown for it. Use one of: {', '.join(sizes)}.")
    if not stored:
        raise ValueError(f"the file's unit is not known. Give the covariate its `unit`, one of: {', '.join(sizes)}.")
    return Conversion(unit, sizes[stored] / sizes[shown])
