"""Writes the draft. It holds names, counts and the outcome's codes, and never a patient's id or value."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import Match, match_markers
from sepsimart.python_assets.inputs.drafting.readings import Readings, readings_of
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample, sample_of
from sepsimart.python_assets.study.catalogue import derivations, units_of
from sepsimart.python_assets.study.loading import UNCONFIRMED
from sepsimart.python_assets.study.sources import Source

_MAX_LISTED = 12


def draft_study(name: str, stays: Source, measurements: Source | None, *, base: Path) -> str:
    """A commented study file for sources whose paths are relative to `base`."""
    sample = sample_of(stays, base, "stays")
    readings = readings_of(sample_of(measurements, base, "measurements"), sample) if measurements else None
    lines = [
        f"# A draft. Each guess has the word {UNCONFIRMED} before it: check or correct the guess, and delete the word.",
        "# `sepsimart check` then shows what is read, and `sepsimart run` analyses it.",
        f"name: {_text(name)}",
        *_stays(sample, stays, readings),
        *(_measurements(readings, measurements) if readings and measurements else ()),
        *_outcome(sample),
        *_markers(sample, readings),
        *_other_variables(sample),
    ]
    return "\n".join(lines) + "\n"


def _text(value: str) -> str:
    is_plain = re.fullmatch(r"[\w./(][\w./()^ -]*(?<! )", value) and value.lower() != "null"
    return value if is_plain else json.dumps(value, ensure_ascii=not value.isprintable())


def _guess(value: str = "") -> str:
    """Still valid YAML once the word is deleted."""
    text = _text(value) if value else ""
    return f'"{UNCONFIRMED} {text[1:]}' if text.startswith('"') else f"{UNCONFIRMED} {text}".strip()


def _listed(columns: Iterable[Column]) -> str:
    names = [_text(column.name) for column in columns]
    return ", ".join(names[:_MAX_LISTED]) + (", ..." if len(names) > _MAX_LISTED else "")


def _place(sample: Sample, given: Source) -> Iterator[str]:
    """A key that the user did not give is a guess, and a wrong one would drop or add rows."""
    notes = {
        "sheet": "the largest of several",
        "header_rows": "the row after the first header looks like more of it",
        "last_row": "the rows below look like a legend or totals",
    }
    for key in ("path", "table", "encoding", *notes):
        if (value := getattr(sample.source, key)) is not None:
            is_given = getattr(given, key) is not None
            yield f"  {key}: {_text(str(value))}" if is_given else f"  {key}: {_guess(str(value))}  # {notes[key]}"


def _stays(sample: Sample, given: Source, readings: Readings | None) -> Iterator[str]:
    yield ""
    yield f"stays:  # {'' if sample.is_whole else 'the counts below are from the first '}{sample.n_rows:,} rows"
    yield from _place(sample, given)
    stay, patient = roles.id_columns(sample)
    if stay:
        yield f"  id: {_text(stay.name)}"
    elif readings and readings.stay:
        yield f"  id: {_guess(readings.stay.name)}  # both files have it, and no two stays share it"
    else:
        yield f"  id: {_guess()}  # the stay's id" if readings else "  # id: COLUMN  # without it, rows are numbered"
    yield (
        f"  patient: {_text(patient.name)}" if patient else "  # patient: COLUMN  # if a person can have several stays"
    )
    if readings and readings.is_dated:
        dated = (column for column in sample.columns if column.is_dated)
        starts = [column.name for column in (*roles.named(roles.TIME_ZERO, sample.columns), *dated)]
        yield f"  time_zero: {_guess(*starts[:1])}  # the column that the hours count from"
    yield "  # keep: {COLUMN: [VALUE]}  # if only some rows belong to the cohort"


def _measurements(readings: Readings, given: Source) -> Iterator[str]:
    sample = readings.sample
    yield ""
    yield f"measurements:  # {'' if sample.is_whole else 'drafted from the first '}{sample.n_rows:,} rows"
    yield from _place(sample, given)
    yield (
        f"  id: {_text(readings.id.name)}" if readings.id else f"  id: {_guess()}  # a column, or a {{name}} in `path`"
    )
    for key, column in (("code", readings.code), ("value", readings.value), ("unit", readings.unit)):
        if column:
            yield f"  {key}: {_text(column.name)}"
    key, meaning = ("time", "when each reading was taken") if readings.is_dated else ("hours", "hours since time zero")
    yield f"  {key}: {_guess(readings.when.name if readings.when else '')}  # {meaning}"
    yield "  window_hours: [0, 24]"
    yield "  take: worst  # or first, last, median"


def _outcome(sample: Sample) -> Iterator[str]:
    candidates = roles.outcome_candidates(sample.columns)
    yield ""
    yield "outcome:"
    if candidates:
        yield "  # Candidates, with each code's number of rows:"
    for each in candidates:
        counts = ", ".join(f"{_text(code)} ({n:,})" for code, n in each.counts.items())
        yield f"  #   {_text(each.column.name)}: {counts}, missing ({sample.n_rows - len(each.column.cells):,})"
    listed = {each.column.name for each in candidates}
    if others := [c for c in sample.columns if c.name not in listed and len(roles.code_counts(c)) == 2]:
        yield f"  # Other columns with two codes: {_listed(others)}"
    best = candidates[0] if candidates else None
    positive, negative = (best.positive, best.negative) if best else ([], [])
    yield f"  column: {_guess(best.column.name if best else '')}"
    yield f"  positive: [{', '.join([_guess(*positive[:1]), *map(_text, positive[1:])])}]  # the event's codes"
    yield f"  negative: [{', '.join(map(_text, negative)) or _guess()}]"
    times = [column for column in roles.named(roles.FOLLOW_UP, sample.columns) if column.is_numeric]
    yield f"  # days: {_text(times[0].name) if times else 'COLUMN'}  # days to the event or to last contact"
    yield "  # horizon_days: 90  # with `days`: only an event by this day counts"
    yield "  # without_event: competing  # with `days`: if discharge ends the risk; censored if contact was lost"


def _markers(sample: Sample, readings: Readings | None) -> Iterator[str]:
    in_stays = match_markers(sample.columns)
    in_readings = match_markers(readings.codes) if readings else {}
    yield ""
    yield "markers:"
    mapped = set()
    for marker in {**in_stays, **in_readings}:
        coded = [match for match in in_readings.get(marker, ()) if match.fits]
        columns = [match for match in in_stays.get(marker, ()) if match.fits]
        if coded and readings:
            yield _marker(coded, "codes: [{}]", "readings", has_unit_column=readings.unit is not None)
        elif columns:
            yield _marker(columns, "column: {}", "rows", has_unit_column=False)
        else:
            unfit = _listed(match.column for match in (*in_stays.get(marker, ()), *in_readings.get(marker, ())))
            yield f"  # {marker} is left out: the values of {unfit} do not look like it in any unit that is known"
            continue
        mapped.add(marker)
    for marker, inputs in derivations().items():
        if marker not in mapped and mapped.issuperset(inputs):
            yield f"  # {marker}: {{derived: true}}  # from {' and '.join(inputs)}"
    if not mapped:
        yield f"  lactate: {{column: {_guess()}, unit: {_guess()}}}  # an example: no column's name was recognised"
    if readings and not any(match.fits for matches in in_readings.values() for match in matches):
        yield "  # NAME: {codes: [CODE]}  # no code in the measurements was recognised; map them like this"
    yield "  # NAME: {column: COLUMN, unit: UNIT, direction: high_is_bad}  # a marker outside the catalogue"


def _marker(matches: Sequence[Match], place: str, counted: str, *, has_unit_column: bool) -> str:
    best, *others = matches
    keys = [place.format((_guess if best.is_doubtful or others else _text)(best.column.name))]
    notes = [f"{len(best.column.numbers):,} {counted}"]
    is_open_in_column = any(unit.bare_name for unit in units_of(best.marker))
    if best.unit and (is_open_in_column or not has_unit_column):
        keys.append(f"unit: {(_text if best.is_unit_stated else _guess)(best.unit)}")
        if not best.is_unit_stated:
            notes.append(f"or {', '.join(unit.name for unit in units_of(best.marker) if unit.name != best.unit)}")
    if best.missing_codes:
        keys.append(f"missing: {list(best.missing_codes)}")
    if best.is_doubtful:
        notes.append("other quantities go by this name too")
    if others:
        notes.append(f"also found: {_listed(match.column for match in others)}")
    return f"  {best.marker}: {{{', '.join(keys)}}}  # {'; '.join(notes)}"


def _other_variables(sample: Sample) -> Iterator[str]:
    covariates = {name: (pattern, f"type: {kind}") for name, (pattern, kind) in roles.COVARIATES.items()}
    comparators = {name: (pattern, "direction: high_is_bad") for name, pattern in roles.COMPARATORS.items()}
    yield from _section("covariates:  # for regression, the learners and subgroups", covariates, sample)
    yield from _section("comparators:  # existing scores to compare with", comparators, sample)


def _section(title: str, variables: Mapping[str, tuple[str, str]], sample: Sample) -> Iterator[str]:
    lines = [
        f"  {name}: {{column: {_text(column.name)}, {rest}}}"
        for name, (pattern, rest) in variables.items()
        for column in [c for c in roles.named(pattern, sample.columns) if c.is_numeric or "category" in rest][:1]
    ]
    if lines:
        yield from ("", title, *lines)
