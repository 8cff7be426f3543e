"""Everything that a study reads from its files, as one list."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.cohort import Measurements
from sepsimart.python_assets.study.concepts import CLINICAL_INPUTS, TEXTS, measured_as
from sepsimart.python_assets.study.covariate_ranges import default_range, measure_and_unit, unit_words
from sepsimart.python_assets.study.records import Records
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.settings import HoldoutRule

TIME_WORDS = {
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "minutes": ("min", "mins", "minute", "minutes"),
    "seconds": ("s", "sec", "secs", "second", "seconds"),
    "days": ("d", "day", "days"),
}
_KILOGRAMS = (0.3, 700)


@dataclass(frozen=True)
class Field:
    name: str
    role: str
    kind: Literal["number", "code", "date"] = "number"
    column: str | tuple[str, str] | None = None
    """Its column of the stays. A date may have a second, with the time of day."""
    later_column: str | None = None
    visit_number: int = 0
    """Where the stays have a row per visit, the one that it is taken from."""
    codes: Sequence[str] = ()
    meanings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The texts that the study gives a meaning, by that meaning."""
    plausible: tuple[float, float] | None = None
    take: str = "first"
    marker: Marker | None = None
    readings_of: str | None = None
    """The marker whose readings it summarises, if that is another."""
    declared_unit: str | None = None
    unit_column: str | None = None
    unit_spellings: Mapping[str, str] = field(default_factory=dict)
    unit_words: Sequence[str] = ()
    """What may follow the number in a cell that is no marker's."""
    in_panel: bool = False
    is_derived: bool = False
    record_concept: str | None = None
    """With `records`, the concept that it is or reads."""
    id: int = 0


def study_fields(study: Study) -> list[Field]:
    fields = sorted((*_variables(study), *_facts(study)), key=lambda found: (found.role, found.name))
    fields += _criterion_columns(study)  # last, so that the others have the numbers that they would have without
    if study.records:
        # A variable reads a concept, and the concept has the codes.
        fields = [replace(found, codes=(), record_concept=next(iter(found.codes), None)) for found in fields]
        fields += _record_fields(study, study.records, {found.record_concept for found in fields})
    return [replace(found, id=number) for number, found in enumerate(fields)]


def _record_fields(study: Study, records: Records, read: set[str | None]) -> Iterator[Field]:
    for name, concept in records.mapped:
        if records.is_own or name in CLINICAL_INPUTS or name in read:
            yield Field(
                name,
                "record",
                "code" if name in TEXTS else "number",
                codes=concept.codes,
                meanings={"missing": concept.missing},
                marker=measured_as(name) or Marker(name, name, concept.unit or "", "high_is_bad"),
                declared_unit=concept.unit,
                unit_spellings=concept.unit_spellings,
                record_concept=name,
            )
    stays = records.stay_columns
    of_stays = [
        Field("stays.admission", "admission", "code", stays.admission),
        Field("stays.discharged_at", "discharged_at", "date", stays.discharged_at),
        Field("stays.weight", "weight", column=stays.weight, plausible=_KILOGRAMS, unit_words=["kg"]),
    ]
    if study.outcome.derived:
        of_stays += [
            Field("stays.left_hospital_at", "left_hospital_at", "date", stays.left_hospital_at),
            Field("stays.died_at", "event_date", "date", stays.died_at),
            Field("stays.last_contact", "last_contact", "date", stays.last_contact),
        ]
    yield from (found for found in of_stays if found.column)
    if records.episodes:
        yield from (Field(f"episodes.{key}", "record", "date") for key in ("start", "end"))
        yield Field("episodes.rate", "record", plausible=(0, 1e9))
        yield Field("episodes.weight", "record", plausible=_KILOGRAMS, unit_words=["kg"])


def _criterion_columns(study: Study) -> Iterator[Field]:
    for criterion in study.cohort:
        name, column = f"cohort.{criterion.name}", criterion.column
        if column and criterion.has_limits:
            measure = measure_and_unit(column, column, None)
            yield Field(
                name, "criterion", column=column, plausible=default_range(*measure), unit_words=unit_words(*measure)
            )
        elif column:
            yield Field(name, "criterion", "code", column)


def _variables(study: Study) -> Iterator[Field]:
    panel = {marker.name: marker for marker in study.panel}
    for name in panel.keys() - study.markers.keys():
        # A frozen model's marker that this cohort lacks: it is read from nowhere, and counts against coverage.
        yield Field(name, "marker", plausible=panel[name].plausible, marker=panel[name], in_panel=True)
    for name, mapping in study.markers.items():
        marker, reader = study.marker(name), study.marker_rules.reader(name)
        yield Field(
            name,
            "marker",
            column=mapping.column,
            visit_number=study.visit_number(mapping.at),
            later_column=study.kinetics.columns.get(name),
            codes=mapping.codes if reader == name else (),
            meanings={"missing": mapping.missing},
            plausible=marker.plausible,
            take=study.marker_rules.take(name),
            marker=marker,
            readings_of=reader,
            declared_unit=mapping.unit,
            unit_column=mapping.unit_column,
            unit_spellings=mapping.unit_spellings,
            in_panel=name in panel,
            is_derived=mapping.derived,
        )
    for name, covariate in study.covariates.items():
        measure = measure_and_unit(name, covariate.column, covariate.unit)
        yield Field(
            name,
            "covariate",
            "code" if covariate.type == "category" else "number",
            covariate.column,
            visit_number=study.visit_number(covariate.at),
            codes=covariate.codes,
            meanings={"missing": covariate.missing}
            | {f"level:{level}": codes for level, codes in covariate.spellings.items()},
            plausible=covariate.range or (default_range(*measure) if covariate.type == "number" else None),
            unit_words=unit_words(*measure),
        )
    for name, comparator in study.comparators.items():
        yield Field(
            name,
            "comparator",
            column=comparator.column,
            visit_number=study.visit_number(comparator.at),
            meanings={"missing": comparator.missing},
            plausible=(0, 1) if comparator.probability else None,
        )


def _facts(study: Study) -> Iterator[Field]:
    outcome, holdout = study.outcome, study.validation.holdout
    codes: dict[str, Sequence[str]] = {
        "event": outcome.positive,
        "no_event": outcome.negative,
        "competing": outcome.competing,
    }
    optional = (
        Field("outcome.column", "outcome", "code", outcome.column, meanings=codes),
        Field("outcome.days", "days", "number", outcome.days, unit_words=TIME_WORDS["days"]),
        Field("outcome.event_date", "event_date", "date", outcome.event_date),
        Field("outcome.last_contact", "last_contact", "date", outcome.last_contact),
    )
    yield from (replace(found, visit_number=study.visit_number(outcome.at)) for found in optional if found.column)
    if study.stays.time_zero:
        yield Field("stays.time_zero", "time_zero", "date", study.stays.time_zero)
    for column, values in study.stays.keep.items():
        yield Field(f"stays.keep.{column}", "keep", "code", column, meanings={"listed": values})
    if isinstance(holdout, HoldoutRule) and holdout.column:
        yield Field("validation.holdout", "holdout", "code", holdout.column, meanings={"listed": holdout.values})
    if study.measurements and (not study.records or study.records.is_own):
        yield from _times(study.measurements)


def _times(measurements: Measurements) -> Iterator[Field]:
    if measurements.entered:
        yield Field("measurements.entered", "entered", "date")
    for unit in measurements.offsets:
        yield Field(f"measurements.{unit}", "time", unit_words=TIME_WORDS[unit])
    if measurements.visit:
        visits = measurements.visits
        labels = {f"hours:{hour}": [label for label in visits if visits[label] == hour] for hour in visits.values()}
        yield Field("measurements.visit", "time", "code", meanings=labels)
    elif measurements.time:
        yield Field("measurements.time", "time", "date")
