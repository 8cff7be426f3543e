"""Everything that a study reads from its files, as one list."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from sepsimart.python_assets.study.catalogue import Marker
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.settings import HoldoutRule


@dataclass(frozen=True)
class Field:
    name: str
    role: str
    kind: Literal["number", "code", "date"] = "number"
    column: str | tuple[str, str] | None = None
    """Its column of the stays. A date may have a second, with the time of day."""
    later_column: str | None = None
    codes: Sequence[str] = ()
    meanings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The texts that the study gives a meaning, by that meaning."""
    plausible: tuple[float, float] | None = None
    take: str = "first"
    marker: Marker | None = None
    declared_unit: str | None = None
    in_panel: bool = False
    is_derived: bool = False
    id: int = 0


def study_fields(study: Study) -> list[Field]:
    fields = sorted((*_variables(study), *_facts(study)), key=lambda found: (found.role, found.name))
    return [replace(found, id=number) for number, found in enumerate(fields)]


def _variables(study: Study) -> Iterator[Field]:
    panel = {marker.name: marker for marker in study.panel}
    for name in panel.keys() - study.markers.keys():
        # A frozen model's marker that this cohort lacks: it is read from nowhere, and counts against coverage.
        yield Field(name, "marker", plausible=panel[name].plausible, marker=panel[name], in_panel=True)
    for name, mapping in study.markers.items():
        marker = study.marker(name)
        yield Field(
            name,
            "marker",
            column=mapping.column,
            later_column=study.kinetics.columns.get(name),
            codes=mapping.codes,
            meanings={"missing": mapping.missing},
            plausible=marker.plausible,
            take=mapping.take or (study.measurements.take if study.measurements else "worst"),
            marker=marker,
            declared_unit=mapping.unit,
            in_panel=name in panel,
            is_derived=mapping.derived,
        )
    for name, covariate in study.covariates.items():
        yield Field(
            name,
            "covariate",
            "code" if covariate.type == "category" else "number",
            covariate.column,
            codes=covariate.codes,
            meanings={"missing": covariate.missing}
            | {f"level:{level}": codes for level, codes in covariate.spellings.items()},
            plausible=covariate.range,
        )
    for name, comparator in study.comparators.items():
        yield Field(
            name,
            "comparator",
            column=comparator.column,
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
        Field("stays.time_zero", "time_zero", "date", study.stays.time_zero),
        Field("outcome.column", "outcome", "code", outcome.column, meanings=codes),
        Field("outcome.days", "days", "number", outcome.days),
        Field("outcome.event_date", "event_date", "date", outcome.event_date),
        Field("outcome.last_contact", "last_contact", "date", outcome.last_contact),
    )
    yield from (found for found in optional if found.column)
    for column, values in study.stays.keep.items():
        yield Field(f"stays.keep.{column}", "keep", "code", column, meanings={"listed": values})
    if isinstance(holdout, HoldoutRule) and holdout.column:
        yield Field("validation.holdout", "holdout", "code", holdout.column, meanings={"listed": holdout.values})
    if study.measurements and study.measurements.hours:
        yield Field("measurements.hours", "time")
    elif study.measurements and study.measurements.minutes:
        yield Field("measurements.minutes", "time")
    elif study.measurements:
        yield Field("measurements.time", "time", "date")
