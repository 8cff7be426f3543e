"""The study as small tables. It reaches dbt this way, never as Jinja, so a user's text cannot become SQL."""

from collections.abc import Iterator, Sequence
from datetime import date

import pandas as pd

from sepsimart.python_assets.inputs.landing.fields import Field
from sepsimart.python_assets.inputs.landing.standards import standard_tables
from sepsimart.python_assets.study.schema import Study
from sepsimart.python_assets.study.settings import MIN_COVERAGE, HoldoutRule

_NEITHER = (None, None)
_CRITERION_COLUMNS = ["step", "name", "kind", "concept", "at_least", "below", "measured", "listed", "model"]


def study_tables(study: Study, fields: Sequence[Field]) -> dict[str, pd.DataFrame]:
    return {
        "study_settings": pd.DataFrame([_settings(study, fields)]),
        "study_fields": pd.DataFrame(map(_field_row, fields)),
        "study_criteria": pd.DataFrame(_criteria(study), columns=_CRITERION_COLUMNS),
        "study_spellings": pd.DataFrame(
            _spellings(study, fields), columns=["source", "field_id", "spelling", "meaning"]
        ),
        **standard_tables(fields, study.stays.timezone),
    }


def _settings(study: Study, fields: Sequence[Field]) -> dict[str, object]:
    by_role = {field.role: field.id for field in fields}
    # A frozen model predicts at the end of its window, also from values that were taken elsewhere.
    trained = study.frozen.window_hours if study.frozen else None
    window = study.measurements.window_hours if study.measurements else trained or _NEITHER
    later = study.kinetics.window_hours or _NEITHER
    holdout, records = study.validation.holdout, study.records
    return {
        "has_ids": bool(study.stays.id),
        "has_last_contact": "last_contact" in by_role,
        "counts_readings": study.counts_readings,
        "runs_course": study.runs("course"),
        "within_hours": study.course.within_hours,
        "count_repeats": study.measurements.count_repeats if study.measurements else None,
        "time_field_id": by_role.get("time"),
        "follow_up_field_id": by_role.get("days", by_role.get("time_zero")),
        "window_from": window[0],
        "window_to": window[1],
        "later_from": later[0],
        "later_to": later[1],
        "horizon_days": study.outcome.horizon_days,
        "without_event": study.outcome.without_event or ("censored" if study.outcome.tells_competing else None),
        "as_of_day": _day_number(study.outcome.as_of),
        "holdout_after_day": _day_number(holdout.after) if isinstance(holdout, HoldoutRule) else None,
        "panel_size": len(study.panel),
        "min_coverage": MIN_COVERAGE,
        "definitions": records.definitions if records else None,
        "starts_at_onset": bool(records and records.time_zero == "sepsis_onset"),
        "derived_outcome": study.outcome.derived,
        "days_followed": records.days_followed if records else None,
        "has_other_drugs": bool(records and records.antibiotics and records.antibiotics.has_other_drugs),
    }


def _criteria(study: Study) -> Iterator[dict[str, object]]:
    for step, criterion in enumerate(study.cohort, 1):
        name = criterion.variable
        concept = name if not name or name in (*study.markers, *study.covariates) else f"comparator:{name}"
        concept = f"criterion:cohort.{criterion.name}" if criterion.column else concept
        for listed in criterion.among or (None,):
            row = dict(criterion) | {"step": step, "kind": criterion.kind, "concept": concept, "listed": listed}
            yield row | {"model": "sepsis3"} if criterion.sepsis3 else row


def _day_number(day: date | None) -> int | None:
    return (day - date(1970, 1, 1)).days if day else None


def _field_row(field: Field) -> dict[str, object]:
    marker = field.marker
    plausible, normal = field.plausible or _NEITHER, (marker and marker.normal) or _NEITHER
    return {
        "field_id": field.id,
        "name": field.name,
        "role": field.role,
        "kind": field.kind,
        "in_panel": field.in_panel,
        "label": marker.label if marker else field.name,
        "unit": marker.unit if marker else "",
        "direction": marker.direction if marker else None,
        "plausible_low": plausible[0],
        "plausible_high": plausible[1],
        "normal_low": normal[0],
        "normal_high": normal[1],
        "take": field.take,
        "is_derived": field.is_derived,
        "catalogue_marker": marker and marker.of,
        "readings_of": field.readings_of or field.name,
        "record_concept": field.record_concept,
    }


def _spellings(study: Study, fields: Sequence[Field]) -> Iterator[tuple[str, int, str, str]]:
    for name, source in study.sources.items():
        for field in fields:
            # The file's codes for missing, such as -1 or 999, do not apply to times, where they are real hours.
            general = [("missing", source.missing)] if field.role not in ("time", "entered") else []
            for meaning, spellings in (*general, *field.meanings.items()):
                yield from ((name, field.id, spelling, meaning) for spelling in spellings)
