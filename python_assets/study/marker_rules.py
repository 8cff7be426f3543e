"""What a study's markers mean, given the catalogue and each other, and what is wrong with them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sepsimart.python_assets.errors import did_you_mean
from sepsimart.python_assets.study.catalogue import (
    Marker,
    Take,
    catalogue,
    derivations,
    find_unit,
    is_reserved,
    needs_unit,
    own_unit,
    units_of,
)
from sepsimart.python_assets.study.cohort import MarkerMapping, Measurements

_KEYS_OF_READINGS = ("unit", "unit_spellings", "missing", "range")


@dataclass(frozen=True)
class StudyMarkers:
    mappings: dict[str, MarkerMapping]
    measurements: Measurements | None

    def reader(self, name: str) -> str:
        """The marker under which this one's readings are read: itself, unless it is a further summary of another."""
        mapping = self.mappings[name]
        if not mapping.of:
            return name
        if not (mapping.column or mapping.codes or mapping.derived):
            return mapping.of if mapping.of in self.mappings else name
        alike = [
            other
            for other, its in self.mappings.items()
            if mapping.codes and _codes(its) == _codes(mapping) and mapping.of in (other, its.of)
        ]
        return min(alike, key=lambda other: (other != mapping.of, not self.mappings[other].unit, other), default=name)

    def marker(self, name: str) -> Marker:
        """The catalogue's entry with the study's overrides, or the study's own definition."""
        mapping, read = self.mappings[name], self.mappings[self.reader(name)]
        known = self._catalogued(name) or Marker(name, name, read.unit or "", "high_is_bad")
        direction = mapping.direction or read.direction or known.direction
        normal = (mapping.normal or read.normal or known.normal) if direction == "two_sided" else None
        take = self.take(name)
        return replace(
            known,
            name=name,
            label=self._label(name),
            direction=direction,
            plausible=read.range or known.plausible,
            normal=normal,
            take=take,
        )

    def problems(self) -> Iterator[str]:
        for name in self.mappings:
            rules = (self._of_problem, self._direction_problem, self._take_problem, self._unit_problem)
            problem = next(filter(None, (rule(name) for rule in rules)), None) or self._derivation_problem(name)
            if problem:
                yield f"markers.{name}: {problem}"

    def _catalogued(self, name: str) -> Marker | None:
        name = self.reader(name)
        mapping = self.mappings[name]
        if mapping.of or is_reserved(name) or not mapping.direction:
            return catalogue().get(mapping.of or name)
        return None

    def take(self, name: str) -> Take:
        """How the marker's readings are summarised."""
        known, general = self._catalogued(name), self.measurements.take if self.measurements else "worst"
        if general == "change" and self.mappings[name].column:
            general = "worst"
        return self.mappings[name].take or (known and known.take) or general

    def _label(self, name: str) -> str:
        known, take = self._catalogued(name), self.take(name)
        if not known:
            return name
        if name == known.name:
            return f"{known.label} ({take})" if take in ("sum", "change") and take != known.take else known.label
        alike = (other for other in self.mappings if self._catalogued(other) == known and self.take(other) == take)
        is_told_by_take = self.mappings[name].take and list(alike) == [name]
        return f"{known.label} ({take})" if is_told_by_take else name

    def _of_problem(self, name: str) -> str | None:
        mapping, reader = self.mappings[name], self.reader(name)
        if not mapping.of:
            return None
        if name in catalogue() and mapping.of != name:
            return f"this is a name in the catalogue, so it cannot be `of: {mapping.of}`. Rename it."
        if mapping.of not in catalogue() and reader == name:
            if mapping.of in self.mappings:
                return f"{mapping.of} is outside the catalogue; remove `of`, or remove `column` and `codes`."
            return f"`of` names {mapping.of!r}, which is not in the catalogue.{did_you_mean(mapping.of, catalogue())}"
        read = self.mappings[reader]
        if not (read.column or read.codes or read.derived):
            return "give either `column` or `codes`."
        if reader != name and read.column:
            return f"{reader} has one value per stay. Give this marker a `column` of its own."
        for key in _KEYS_OF_READINGS:
            if getattr(mapping, key) and getattr(mapping, key) != getattr(read, key):
                return f"it has the readings of {reader}, and `{key}` is about each reading. Give it there alone."
        return None

    def _direction_problem(self, name: str) -> str | None:
        mapping, known, marker = self.mappings[name], self._catalogued(name), self.marker(name)
        if not (known or mapping.direction or self.mappings[self.reader(name)].direction):
            return f"it is not in the catalogue, so it needs a `direction`.{did_you_mean(name, catalogue())}"
        if marker.direction == "two_sided" and not marker.is_level and not mapping.normal:
            return f"the normal range of a reading is not that of a {marker.take}. Give it `normal`, or a `direction`."
        if marker.direction == "two_sided" and not marker.normal:
            return "a two-sided marker needs `normal: [low, high]`."
        if marker.direction != "two_sided" and mapping.normal:
            return "`normal` goes with `direction: two_sided`."
        return None

    def _take_problem(self, name: str) -> str | None:
        if self.take(name) == "change" and (self.mappings[name].column or not self.measurements):
            return "a change is taken from readings at several times, so it needs `codes` in the `measurements`."
        return None

    def _unit_problem(self, name: str) -> str | None:
        mapping, known = self.mappings[name], self._catalogued(name)
        if self.reader(name) != name:
            return None
        has_unit_column = mapping.unit_column or (mapping.codes and self.measurements and self.measurements.unit)
        if not known:
            if (mapping.unit_column or mapping.unit_spellings) and not mapping.unit:
                return "it needs a `unit`, which its values are converted to."
            unknown = [unit for unit in mapping.unit_spellings.values() if not own_unit(mapping.unit or "", unit)]
            return f"no conversion from {unknown[0]!r} to its `unit` is known." if unknown else None
        choices = ", ".join(unit.name for unit in units_of(known.name))
        for unit in (mapping.unit, *mapping.unit_spellings.values()):
            if unit and not find_unit(known.name, unit):
                return f"the unit {unit!r} is unknown or ambiguous for it. Use one of: {choices}."
        if (mapping.column or mapping.codes) and not (mapping.unit or has_unit_column) and needs_unit(known.name):
            return f"it needs a `unit`, one of: {choices}."
        return None

    def _derivation_problem(self, name: str) -> str | None:
        if not self.mappings[name].derived:
            return None
        inputs = derivations().get(self.mappings[name].of or name)
        if not inputs:
            return f"only {', '.join(derivations())} can be derived."
        if not all(needed in self.mappings for needed in inputs):
            return f"to derive it, map {' and '.join(inputs)} too (`panel: false` keeps them out of the analyses)."
        return None

    def code_counts(self) -> Counter[str]:
        """How many markers read each code. Summaries of the same readings count once, and so do the parts of 96/52."""
        readers = {name: mapping.codes for name, mapping in self.mappings.items() if self.reader(name) == name}
        pressures = {code.lower() for name in ("sbp", "dbp") for code in readers.pop(name, ())}
        return Counter([*pressures, *(code.lower() for codes in readers.values() for code in codes)])


def _codes(mapping: MarkerMapping) -> set[str]:
    return {code.lower() for code in mapping.codes}
