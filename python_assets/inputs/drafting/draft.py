"""Writes the draft. It holds names, counts and codes that recur, and never a patient's id or value."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import match_markers, nearest_marker, recurring_codes
from sepsimart.python_assets.inputs.drafting.outcome import code_counts, follow_up_of, outcome_candidates
from sepsimart.python_assets.inputs.drafting.panel import WINDOW_HOURS, Choice, choose_markers
from sepsimart.python_assets.inputs.drafting.readings import Readings, readings_of, serial_readings
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample, sample_of
from sepsimart.python_assets.inputs.drafting.shape import shape_of
from sepsimart.python_assets.inputs.drafting.times import time_zero_among
from sepsimart.python_assets.inputs.drafting.yaml_text import comment, guess, guessed_list, listed, text
from sepsimart.python_assets.study.catalogue import derivations, units_of
from sepsimart.python_assets.study.loading import UNCONFIRMED
from sepsimart.python_assets.study.sources import Source

_MAX_LISTED = 12
_MAX_SKIPPED_CODES = 60
_MIN_STAYS_TO_NAME_A_CODE = 5
_COLUMN = guess("COLUMN")
"""Written where the user must name a column. No file has it, so deleting the word is not enough."""


def draft_study(
    name: str, stays: Source, measurements: Source | None, dictionary: Source | None = None, *, base: Path
) -> str:
    """A commented study file for sources whose paths are relative to `base`."""
    draft = _Draft(stays, measurements, dictionary, base)
    lines = [
        f"# A draft. Each guess has the word {UNCONFIRMED} before it: check or correct the guess, and delete the word.",
        "# `sepsimart check` then shows what is read, and `sepsimart run` analyses it.",
        *map(comment, draft.shape.notes),
        f"name: {text(name)}",
    ]
    for section in (draft.stays, draft.measurements, draft.outcome, draft.markers, draft.covariates, draft.comparators):
        lines += ["", *written] if (written := list(section())) else []
    return "\n".join([*lines, *draft.skipped()]) + "\n"


def _names(columns: Iterable[Column]) -> str:
    names = [text(column.name) for column in columns]
    return ", ".join(names[:_MAX_LISTED]) + (", ..." if len(names) > _MAX_LISTED else "")


def _place(sample: Sample, given: Source) -> Iterator[str]:
    """The lines that say where the table is. One that the user did not give is a guess."""
    notes = {
        "sheet": "the largest of several",
        "header_rows": "the row after the first header looks like more of it",
        "last_row": "the rows below look like a legend or totals",
    }
    for key in ("path", "table", "encoding", *notes):
        if (value := getattr(sample.source, key)) is not None:
            is_given = getattr(given, key) is not None
            yield f"  {key}: {text(str(value))}" if is_given else f"  {key}: {guess(str(value))}  # {notes[key]}"


def _size(sample: Sample) -> str:
    return f"{'' if sample.is_whole else 'drafted from a sample of '}{sample.n_rows:,} rows"


class _Draft:
    """Writes the draft's sections. Each notes the columns that it uses, so that the last can list the others."""

    def __init__(self, stays: Source, measurements: Source | None, dictionary: Source | None, base: Path) -> None:
        self.given, self.given_measurements = stays, measurements or stays
        self.table = sample_of(stays, base, "stays")
        self.shape = shape = shape_of(self.table)
        self.second = sample_of(measurements, base, "measurements") if measurements else None
        labels = sample_of(dictionary, base, "dictionary") if dictionary else None
        self.readings: Readings | None = None
        if self.second:
            self.readings = readings_of(self.second, shape, labels)
        elif shape.serial:
            self.readings = serial_readings(shape, shape.serial, labels)
        left_out = {shape.id, shape.patient, *(shape.visits.too_late if shape.visits else ())}
        self.predictors = [column for column in shape.stays.columns if column.name not in left_out]
        self.time_zero = time_zero_among(self.predictors)
        self.choices = choose_markers(self.predictors, self.readings, self.time_zero)
        if not self.second and not any(choice.is_in_readings for choice in self.choices.values()):
            self.readings = self.readings if self.readings and not self.choices else None
        self.candidates = outcome_candidates(shape.stays.columns)
        self.best = next(iter(self.candidates), None)
        self.outcome_at = self._at(self.best.column) if self.best else []
        # The outcome's keys are all read from one row.
        beside = [column for column in shape.stays.columns if self._at(column) == self.outcome_at]
        self.follow_up = follow_up_of(self.best, beside, self.time_zero)
        self.used: set[str] = set()
        self.used_in_readings = set[str]() if self.second else self.used

    def _use(self, *names: str, in_readings: bool = False, is_sure: bool = False) -> str:
        (self.used_in_readings if in_readings else self.used).update(names)
        if len(names) > 1:
            return guessed_list(names)
        return text(names[0]) if is_sure else guess(names[0])

    def _keep(self, keep: Mapping[str, Sequence[str]], *, in_readings: bool = False) -> str:
        (self.used_in_readings if in_readings else self.used).update(keep)
        kept = (f"{text(name)}: {(guessed_list if values[0] else listed)(values)}" for name, values in keep.items())
        return f"  keep: {{{', '.join(kept)}}}"

    def _at(self, column: Column) -> list[str]:
        labels = self.shape.visits.at.get(column.name) if self.shape.visits else None
        return [] if labels is None else [f"at: {guessed_list(labels or ['VISIT'])}"]

    def stays(self) -> Iterator[str]:
        shape, readings = self.shape, self.readings
        yield f"stays:  # {_size(self.table)}"
        yield from _place(self.table, self.given)
        stay = (readings.stay if readings else None) or shape.stays.column(shape.id)
        if stay:
            is_sure = roles.is_named(roles.ANY_ID, stay)
            yield f"  id: {self._use(stay.name, is_sure=is_sure)}"
        else:
            yield f"  id: {_COLUMN}  # the stay's id" if readings else "  # id: COLUMN  # without it, rows are numbered"
        if shape.patient is None:
            yield "  # patient: COLUMN  # if a person can have several stays"
        elif person := shape.stays.column(shape.patient):
            yield f"  patient: {self._use(person.name, is_sure=roles.is_named(roles.PATIENT, person))}"
        else:
            yield f"  patient: {_COLUMN}  # the person's id"
        if shape.fill_down:
            yield f"  fill_down: {guess('true')}  # a row without an id continues the row above"
        if shape.visits:
            yield f"  visit: {self._use(shape.visits.column, is_sure=True)}"
            yield f"  at: {guessed_list(shape.visits.baseline)}  # the row of each variable that names no other"
        is_dated = bool(readings and readings.timing and readings.timing.key == "time")
        if is_dated or (self.follow_up and "event_date" in self.follow_up.columns):
            start = self._use(*(column.name for column in self.time_zero)) if self.time_zero else _COLUMN
            yield f"  time_zero: {start}  # what hours and days count from"
            yield "  # timezone: Europe/Rome  # for local times, so that hours count rightly when the clocks change"
        if self.best and self.best.unknown:
            yield f"  missing: {guessed_list(self.best.unknown)}  # the outcome is not known"
        yield (
            self._keep(shape.keep)
            if shape.keep
            else "  # keep: {COLUMN: [VALUE]}  # if only some rows belong to the cohort"
        )

    def measurements(self) -> Iterator[str]:
        if not (readings := self.readings):
            return
        yield f"measurements:  # {_size(readings.sample)}"
        yield from _place(readings.sample, self.given_measurements)
        if readings.id and readings.stay:
            is_sure = readings.id.name.lower() == readings.stay.name.lower()
            yield f"  id: {self._use(readings.id.name, in_readings=True, is_sure=is_sure)}"
        else:
            yield f"  id: {_COLUMN}  # the stay's id: a column, or a {{name}} in `path`"
        if readings.fill_down:
            yield f"  fill_down: {guess('true')}  # a row without an id continues the row above"
        for key, column in readings.parts.items():
            is_sure = roles.is_named(f"{roles.CODE}|{roles.VALUE}|{roles.UNIT}", column)
            note = "  # of two results of one draw, the later counts" * (key == "entered")
            yield f"  {key}: {self._use(column.name, in_readings=True, is_sure=is_sure)}{note}"
        if timing := readings.timing:
            meaning = {"time": "when each reading was taken", "visit": "labels of visits"}
            when = self._use(*(column.name for column in timing.columns), in_readings=True)
            yield f"  {timing.key}: {when}  # {meaning.get(timing.key, f'{timing.key} since time zero')}"
        else:
            yield f"  hours: {_COLUMN}  # hours since time zero; or use `minutes`, `time` or `visit`"
        if timing and timing.key == "visit":
            labels = timing.visits or timing.columns[0].cells.unique()
            pairs = ", ".join(f"{text(label)}: {guess(str(timing.visits.get(label, 'HOURS')))}" for label in labels)
            yield f"  visits: {{{pairs}}}  # hours since time zero"
        if readings.keep:
            yield self._keep(readings.keep, in_readings=True)
        yield f"  window_hours: {list(WINDOW_HOURS)}"
        yield "  take: worst  # or first, last, median, mean"

    def outcome(self) -> Iterator[str]:
        stays, best = self.shape.stays, self.best
        yield "outcome:"
        if best:
            yield "  # Candidates, with each code's number of rows:"
        for each in self.candidates:
            counts = ", ".join(f"{text(code)} ({n:,})" for code, n in each.counts.items())
            yield f"  #   {text(each.column.name)}: {counts}, missing ({stays.n_rows - len(each.column.cells):,})"
        shown = [each.column for each in self.candidates]
        if others := [column for column in stays.columns if column not in shown and len(code_counts(column)) == 2]:
            yield f"  # Other columns with two codes: {_names(others)}"
        if best or not self.follow_up:
            yield from self._codes()
        yield from self._follow_up()

    def _codes(self) -> Iterator[str]:
        best = self.best
        yield f"  column: {self._use(best.column.name) if best else _COLUMN}"
        positive, negative = (best.positive, best.negative) if best else ([], [])
        yield f"  positive: {guessed_list(positive) if positive else f'[{UNCONFIRMED}]'}  # the event's codes"
        if negative:
            yield f"  negative: {(listed if len(negative) == 1 else guessed_list)(negative)}"
        else:
            yield f"  negative: [{UNCONFIRMED}]"
        if self.outcome_at:
            yield f"  {self.outcome_at[0]}  # the visit whose row has every stay's final outcome"

    def _follow_up(self) -> Iterator[str]:
        found = self.follow_up
        question = "why does follow-up end early? competing: discharge ends the risk; censored: contact was lost"
        if not found:
            yield "  # days: COLUMN  # days to the event or to last contact"
            yield "  # horizon_days: 90  # with `days`: only an event by this day counts"
            yield f"  # without_event: {guess('censored')}  # with `days`: {question}"
            return
        for key, column in found.columns.items():
            yield f"  {key}: {self._use(column.name)}" + "  # days to the event or to last contact" * (key == "days")
        horizon = f"horizon_days: {guess(str(found.horizon_days))}" if found.horizon_days else "# horizon_days: 28"
        yield f"  {horizon}  # only an event by this day counts"
        yield f"  without_event: {guess('competing' if found.ends_at_discharge else 'censored')}  # {question}"

    def markers(self) -> Iterator[str]:
        yield "markers:"
        panel = {marker: choice for marker, choice in self.choices.items() if not choice.left_out}
        for marker, choice in panel.items():
            yield f"  {self._marker(marker, choice)}"
        for marker, inputs in derivations().items():
            if marker not in panel and panel.keys() >= set(inputs):
                yield f"  # {marker}: {{derived: true}}  # from {' and '.join(inputs)}"
        if left_out := {marker: choice for marker, choice in self.choices.items() if marker not in panel}:
            yield "  # Left out, as too rare for the index or with too many implausible values:"
            yield from (f"  # {self._marker(marker, choice)}" for marker, choice in left_out.items())
        if not panel:
            yield f"  lactate: {{column: {_COLUMN}, unit: {guess('UNIT')}}}  # an example: no name was recognised"
        if self.readings and not any(choice.is_in_readings for choice in panel.values()):
            yield "  # NAME: {codes: [CODE]}  # no code was recognised: map them like this, or use `init --dictionary`"
        yield "  # NAME: {column: COLUMN, unit: UNIT, direction: high_is_bad}  # a marker outside the catalogue"

    def _marker(self, marker: str, choice: Choice) -> str:
        best, names = choice.matches[0], [match.column.name for match in choice.matches]
        is_sure = not (best.is_doubtful or choice.rivals)
        where = self._use(*names, in_readings=choice.is_in_readings, is_sure=is_sure)
        if choice.is_in_readings:
            keys = [f"codes: {where if len(names) > 1 else f'[{where}]'}"]
        else:
            keys = [f"column: {where}", *self._at(best.column)]
        n_values = sum(len(match.column.cells) for match in choice.matches)
        notes = [choice.left_out or f"{n_values:,} {'readings' if choice.is_in_readings else 'rows'}"]
        if labels := [m.column.labels[-1] for m in choice.matches if m.column.name not in m.column.labels]:
            notes.append(", ".join(map(text, labels)))
        if choice.unit_column:
            keys.append(f"unit_column: {self._use(choice.unit_column.name, is_sure=True)}")
        # A column of units still leaves open whether mg/dL is of urea or of its nitrogen.
        is_open = any(unit.bare_name for unit in units_of(marker) if unit.name == best.unit)
        if best.unit and (is_open or not best.column.unit):
            keys.append(f"unit: {(text if best.is_unit_stated else guess)(best.unit)}")
            if not best.is_unit_stated:
                notes.append(f"or {', '.join(unit.name for unit in units_of(marker) if unit.name != best.unit)}")
        if missing := sorted({code for match in choice.matches for code in match.missing_codes}):
            keys.append(f"missing: {missing}")
        if best.is_doubtful:
            notes.append("other quantities go by this name too")
        if choice.rivals:
            notes.append(f"also found: {_names(match.column for match in choice.rivals)}")
        return f"{marker}: {{{', '.join(keys)}}}  # {'; '.join(notes)}"

    def covariates(self) -> Iterator[str]:
        variables = {name: (pattern, f"type: {kind}") for name, (pattern, kind) in roles.COVARIATES.items()}
        codes = self.readings.codes if self.readings else ()
        return self._variables("covariates:  # for regression, the learners and subgroups", variables, codes)

    def comparators(self) -> Iterator[str]:
        variables = {name: (pattern, "direction: high_is_bad") for name, pattern in roles.COMPARATORS.items()}
        return self._variables("comparators:  # existing scores to compare with", variables, ())

    def _variables(
        self, title: str, variables: Mapping[str, tuple[str, str]], codes: Sequence[Column]
    ) -> Iterator[str]:
        lines = []
        for name, (pattern, kind) in variables.items():
            found = roles.named(pattern, (*self.predictors, *codes))
            for column in [c for c in found if c.is_numeric or ("category" in kind and len(c.cells))][:1]:
                where = self._use(column.name, in_readings=column in codes, is_sure=True)
                keys = [f"codes: [{where}]"] if column in codes else [f"column: {where}", *self._at(column)]
                missing = [f"missing: {numbers}"] if (numbers := recurring_codes(column)) else []
                lines.append(f"  {name}: {{{', '.join([*keys, kind, *missing])}}}")
        yield from (title, *lines) if lines else ()

    def skipped(self) -> Iterator[str]:
        yield from self._skipped_columns(self.table, self.used)
        if self.second:
            yield from self._skipped_columns(self.second, self.used_in_readings)
        if self.readings and self.readings.parts:
            yield from self._skipped_codes(self.readings)

    def _skipped_columns(self, sample: Sample, used: set[str]) -> Iterator[str]:
        lines, checkboxes = [], defaultdict(list)
        for column in (column for column in sample.columns if column.name not in used):
            if choice := re.fullmatch(r"(.+?)(___\w+| \(choice=.*\))", column.name):
                checkboxes[choice[1]].append(text(column.name))
            else:
                lines.append(f"{text(column.name)}: {self._why_skipped(column)}")
        lines += [
            f"{', '.join(names)}: the choices of the checkbox field {text(field)}"
            for field, names in checkboxes.items()
        ]
        for number, labels in enumerate(sample.header.labels, 1):
            if not any(column.labels == labels for column in sample.columns):
                name = "".join(f" ({text(label[:200])})" for label in labels[-1:] if label)
                lines.append(f"column {number}{name}: it needs a name of its own")
        if lines:
            yield from ("", f"# Columns of {text(sample.source.path)} that are not used:")
            yield from (f"#   {line}" for line in lines)

    def _skipped_codes(self, readings: Readings) -> Iterator[str]:
        """Lists the unused codes. One that few stays have could be text about a patient, and is only counted."""
        skipped = [code for code in readings.codes if code.name not in self.used_in_readings]
        skipped.sort(key=lambda code: -len(code.cells))
        ids = readings.id.cells if readings.id else None
        common = [
            code
            for code in skipped[:_MAX_SKIPPED_CODES]
            if (len(code.cells) if ids is None else ids.reindex(code.cells.index).nunique())
            >= _MIN_STAYS_TO_NAME_A_CODE
        ]
        if skipped:
            yield from ("", f"# Codes in {text(readings.parts['code'].name)} that are not used:")
        for code in common:
            label = "".join(f" ({text(label)})" for label in code.labels if label != code.name)
            yield f"#   {text(code.name)}{label}: {len(code.cells):,} readings; {self._why_skipped(code)}"
        if len(common) < len(skipped):
            yield f"#   rarer codes: {len(skipped) - len(common):,}"

    def _why_skipped(self, column: Column) -> str:
        for marker, [match] in match_markers([column]).items():
            if not match.fits:
                return f"named like {marker}, but the values do not look like it in any known unit"
            if marker in self.choices:
                return f"{marker} is drafted from another source"
            return f"it looks like {marker}, but is not among the stays' first values or the measurements"
        nearest = nearest_marker(column)
        return f"nearest marker {nearest}" if nearest else "no marker is near"
