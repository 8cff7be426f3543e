"""Works out what a row of the file is: a stay, a reading, a visit, or a form of a REDCap record."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import match_markers, names_a_marker, squashed
from sepsimart.python_assets.inputs.drafting.outcome import code_counts, likeliest_outcome
from sepsimart.python_assets.inputs.drafting.people import is_id_like, person_among, repeated_ids
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample
from sepsimart.python_assets.inputs.drafting.times import (
    Timing,
    time_zero_among,
    timing_among,
    visit_among,
    visit_hours,
)

_EARLIEST_VISITS = (".*(screen|consent|eligib).*", roles.FIRST_VISIT)
_ARM = r"_arm_\d+[a-z]?$| \(Arm \d+.*\)$"


@dataclass(frozen=True)
class Visits:
    """Which visit each variable is taken from, where they lie in different rows."""

    column: str
    baseline: Sequence[str]
    """The labels of the visit that is the stay, one for each arm of the trial."""
    at: Mapping[str, Sequence[str]]
    """The visit of each column that is not taken from the baseline. No label, if no one visit has all its values."""
    too_late: frozenset[str]
    """The columns that are first recorded after the baseline, and so can predict nothing."""


@dataclass(frozen=True)
class Serial:
    """The rows of the same file that are readings."""

    rows: Sample
    timing: Timing
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Shape:
    stays: Sample
    """A row per stay, with the columns that have one value for each."""
    id: str | None = None
    patient: str | None = None
    """The person's id. Empty where people seem to repeat, but no column says who they are."""
    fill_down: bool = False
    keep: Mapping[str, Sequence[str]] = field(default_factory=dict)
    visits: Visits | None = None
    serial: Serial | None = None
    notes: Sequence[str] = ()

    def noting(self, note: str) -> "Shape":
        return replace(self, notes=[*self.notes, note])


def shape_of(table: Sample) -> Shape:
    shape = _redcap(table) or _blank_below(table) or _repeated_below(table) or _row_per_stay(table)
    stays, others = shape.stays, [column for column in shape.stays.columns if column.name != shape.id]
    if person := person_among(repeated_ids(stays, likeliest_outcome(stays.columns), [shape.id or ""])):
        return replace(shape, patient=person.column.name).noting(f"{person}, so it is drafted as the patient.")
    if named := roles.first_named(roles.PATIENT, [column for column in others if column.n_values > stays.n_rows / 10]):
        return replace(shape, patient=named.name)
    is_settled = shape.visits or shape.keep or shape.serial or shape.patient == ""
    return shape if is_settled else _without_ids_of_people(shape)


def _row_per_stay(table: Sample) -> Shape:
    """The shape of a plain table. Its id need only be unique once exact copies of rows are left out."""
    frame = pd.DataFrame({place: column.cells for place, column in enumerate(table.columns)}, index=table.rows)
    stays = table.take(table.rows[~frame.duplicated()])
    filled = [column for column in stays.columns if len(column.cells) >= 0.9 * stays.n_rows]
    unique = [column for column in filled if column.cells.is_unique]
    admissions = [column for column in roles.named(roles.STAY, filled) if column.n_values >= 0.9 * stays.n_rows]
    stay = (
        # The run lists the few rows that repeat an admission's id.
        max(admissions, key=lambda column: column.n_values, default=None)
        or roles.first_named(roles.RECORD, unique)
        or roles.first_named(roles.PATIENT, unique)
        or next(filter(is_id_like, unique), None)
    )
    return Shape(stays.take(stay.cells.drop_duplicates().index), stay.name) if stay else Shape(table)


def _without_ids_of_people(shape: Shape) -> Shape:
    """Handles people who repeat although no id does, as shown by visits or by ids such as P01-a and P01-b."""
    stays, stay = shape.stays, shape.stays.column(shape.id)
    has_stems = False
    if stay:
        stems = Column("", [], stay.cells.str.replace(r"[-_./ ][^-_./ ]{1,8}$|[a-zA-Z]$", "", regex=True))
        found = repeated_ids(replace(stays, columns=[stems, *stays.columns]), likeliest_outcome(stays.columns))
        has_stems = any(each.is_certain for each in found)
    if stay and roles.is_named(roles.PATIENT, stay) and not has_stems:
        return shape
    if visit := visit_among([c for c in roles.named(roles.VISIT, stays.columns) if not roles.is_named("day", c)]):
        first = _in_order(visit, None)[0]
        return replace(shape, stays=stays.where(visit, [first]), keep={visit.name: [first]}).noting(
            f"{visit.name!r} looks like visits, and no column says whose they are, so only the first is kept."
        )
    if has_stems:
        note = f"The ids in {shape.id!r} seem to begin with a person's id. Put that part in a column of its own."
        return replace(shape, patient="").noting(note)
    return shape


def _has_row_per_stay(table: Sample) -> bool:
    return any(column.n_values >= 0.9 * table.n_rows for column in roles.named(roles.STAY, table.columns))


def _blank_below(table: Sample) -> Shape | None:
    """The shape of a table whose id is on each stay's first row alone; None for any other."""
    if _has_row_per_stay(table):
        return None
    outcome = likeliest_outcome(table.columns)
    for place, column in enumerate(table.columns):
        rows = column.cells.index
        if not (5 <= len(rows) <= 0.9 * table.n_rows and rows[0] == table.rows[0]):
            continue
        if column.n_values < 0.8 * len(rows) or not (is_id_like(column) or (place == 0 and not column.is_numeric)):
            continue
        filled = table.filled_down(column)
        if shape := _serial(filled, filled.columns[place], fill_down=True):
            return shape
        blank = f"{column.name!r} is blank in {table.n_rows - len(rows):,} rows"
        if outcome and outcome.cells.index.isin(rows).all():
            return Shape(table.take(rows), column.name).noting(f"{blank}, which have no time and are not used.")
        if not any(
            len(other.cells) >= 0.9 * table.n_rows and is_id_like(other) for other in table.columns[: place + 1]
        ):
            return Shape(table, patient="").noting(f"{blank}. Write the person's id in each, and map it as `patient`.")
    return None


def _repeated_below(table: Sample) -> Shape | None:
    """The shape of a table whose id is on each of a stay's rows; None for any other."""
    found = [] if _has_row_per_stay(table) else repeated_ids(table, likeliest_outcome(table.columns))
    ids = [each.column for each in found if each.is_id_like]
    stay = table.column((roles.first_named(roles.ANY_ID, ids) or ids[0]).name) if ids else None
    return _serial(table, stay, fill_down=False) if stay and len(stay.cells) >= 1.3 * stay.n_values else None


def _serial(table: Sample, stay: Column, *, fill_down: bool) -> Shape | None:
    """The shape of a table whose rows under one id are one stay over time, with one outcome; else None."""
    varying = [column for column in table.columns if (column.cells.groupby(stay.cells).nunique() > 1).any()]
    outcome, timing = likeliest_outcome(table.columns), timing_among(varying)
    if not timing or roles.named(roles.TIME_ZERO, varying):
        return None
    note = f"{stay.name!r} has {stay.n_values:,} values in {table.n_rows:,} rows"
    if timing.key == "visit" and not fill_down and sum(0 <= hours < 24 for hours in timing.visits.values()) < 2:
        shape = _by_visit(table, stay, timing.columns[0])
        is_settled = not shape.visits or all(shape.visits.at.values())
        return shape.noting(f"{note}, one for each {timing.columns[0].name!r}.") if is_settled else None
    has_time_zero = time_zero_among([column for column in table.columns if column not in varying])
    if outcome in varying or (timing.key == "time" and not has_time_zero):
        return None
    keep = {}
    if outcome and not fill_down and not _is_on_all(outcome, stay, table.rows):
        keep = {outcome.name: list(code_counts(outcome))}
    rows = table.where(outcome, keep[outcome.name]).rows if outcome and keep else table.rows
    # A marker in some of a stay's rows was measured at their times, even if only once.
    constant = [
        column
        for column in table.columns
        if column not in varying
        and (
            _is_on_all(column, stay, table.rows)
            if names_a_marker(column.name)
            else fill_down or _is_on_all(column, stay, rows)
        )
    ]
    stays = replace(table, columns=constant).by_stay(stay, stay.cells.reindex(rows).dropna().drop_duplicates())
    readings = replace(table, columns=[stay, *(column for column in table.columns if column not in constant)])
    serial = Serial(readings, timing)
    if timing.key == "visit" and not timing.visits:
        serial = _first_alone(readings, timing.columns[0], _in_order(timing.columns[0], stay)[0])
    return Shape(stays, stay.name, fill_down=fill_down, keep=keep, serial=serial).noting(
        f"{note}. They are readings over time, so the file is drafted as both the stays and the measurements."
    )


def _first_alone(rows: Sample, visit: Column, first: str) -> Serial:
    """Keeps the first visit alone, at hour 0. For files that do not say when the visits were."""
    return Serial(rows, Timing("visit", [visit], {first: 0}), {visit.name: [first]})


def _is_on_all(column: Column, stay: Column, rows: "pd.Index[int]") -> bool:
    """Whether each stay that has a value at all has it in each of its `rows`."""
    ids = stay.cells.reindex(rows)
    return bool(rows[ids.isin(stay.cells.reindex(column.cells.index).dropna())].isin(column.cells.index).all())


def _in_order(visit: Column, stay: Column | None) -> list[str]:
    """The visits' labels in order of time: by what they say, or else by their place among a stay's rows."""
    labels = visit.cells.drop_duplicates()
    if hours := visit_hours(visit):
        return list(hours)
    if labels.str.fullmatch("[^0-9]*[0-9]+").all() and labels.str.replace("-?[0-9]+", "", regex=True).nunique() == 1:
        return sorted(labels, key=lambda label: int(re.findall(r"(?:^-)?[0-9]+", label)[0]))
    places = stay.cells.groupby(stay.cells).cumcount().groupby(visit.cells).mean() if stay else None
    # The rows may be sorted by label, or newest first.
    return sorted(
        labels if places is None else places.sort_values().index,
        key=lambda label: [not re.fullmatch(pattern, squashed(label)) for pattern in _EARLIEST_VISITS],
    )


def _by_visit(table: Sample, stay: Column, visit: Column) -> Shape:
    """Takes each column from the first visit that has it. The baseline is the visit at which most markers begin."""
    events = replace(visit, cells=visit.cells.str.replace(_ARM, "", regex=True))
    places = events.cells.map({event: place for place, event in enumerate(_in_order(events, stay))}).astype(int)
    labels = visit.cells.groupby(places).unique().map(sorted)
    taken_from: dict[str, int | None] = {column.name: _first_place(column, places) for column in table.columns}
    begin = [_first_place(best.column, places) for best, *_ in match_markers(table.columns).values() if best.fits]
    baseline = min(begin, key=lambda place: (-begin.count(place), place), default=0)
    too_late = frozenset(name for name, place in taken_from.items() if place and place > baseline)
    ids = stay.cells[places.reindex(stay.cells.index) == baseline].drop_duplicates()
    taken_from |= {stay.name: baseline, visit.name: baseline}
    if outcome := likeliest_outcome(table.columns):
        taken_from[outcome.name] = _final_place(outcome, stay, places, ids, baseline)
    columns = [
        column if place is None else replace(column, cells=column.cells[places.reindex(column.cells.index) == place])
        for column, place in zip(table.columns, taken_from.values(), strict=True)
    ]
    stays = replace(table, columns=columns).by_stay(stay, ids)
    at = {name: [] if place is None else labels[place] for name, place in taken_from.items() if place != baseline}
    if not at:
        return Shape(stays, stay.name, keep={visit.name: labels[baseline]})
    return Shape(stays, stay.name, visits=Visits(visit.name, labels[baseline], at, too_late))


def _first_place(column: Column, places: "pd.Series[int]") -> int:
    counts = places.reindex(column.cells.index).value_counts().sort_index()
    return int(next(iter(counts.index[3 * counts >= counts.max()]), 0))


def _final_place(
    outcome: Column, stay: Column, places: "pd.Series[int]", ids: "pd.Series[str]", baseline: int
) -> int | None:
    """A visit that has every stay's last recorded outcome. There is none if those who died have no later row."""
    rows = pd.DataFrame({"id": stay.cells, "place": places, "code": outcome.cells}).dropna()
    rows = rows[rows["id"].isin(ids)].sort_values("place")
    final = rows.groupby("id")["code"].last()
    n_final = rows[rows["code"] == rows["id"].map(final)].groupby("place")["id"].nunique()
    complete = list(n_final.index[n_final == len(final)])
    return baseline if baseline in complete else next(map(int, complete), None)


def _redcap(table: Sample) -> Shape | None:
    """The shape of a REDCap export, which has the record's id first and a row per event or repeated form."""
    record = table.columns[0]
    event = roles.first_named("(redcap)?eventname", table.columns[1:3])
    form = roles.first_named("(redcap)?repeatinstrument", table.columns)
    instance = roles.first_named("(redcap)?repeatinstance", table.columns)
    if record.cells.is_unique or not (form or event):
        return None
    stays, keep = table, {}
    if form and len(form.cells):
        stays, keep = table.where(form, [""]), {form.name: [""]}
    if instance and (repeats := stays.column(instance.name)) and len(repeats.cells):  # a whole event repeats
        stays, keep = stays.where(repeats, ["", "1"]), keep | {instance.name: ["", "1"]}
    if not stays.n_rows:
        return None
    events = stays.column(event.name) if event else None
    shape = _by_visit(stays, stays.columns[0], events) if events and events.n_values > 1 else Shape(stays, record.name)
    serial = _repeating_form(table, form, instance, shape) if form and instance else None
    return replace(shape, keep={**keep, **shape.keep}, serial=serial).noting(
        f"This is a REDCap export of {record.n_values:,} records in {table.n_rows:,} rows."
    )


def _repeating_form(table: Sample, form: Column, instance: Column, shape: Shape) -> Serial | None:
    """The form with the most markers, since the measurements have one column of times."""
    forms = {name: table.where(form, [name]) for name in form.cells.unique()}
    n_markers = {name: sum(m[0].fits for m in match_markers(rows.columns).values()) for name, rows in forms.items()}
    if (best := max(forms, key=lambda name: (n_markers[name], forms[name].n_rows), default=None)) is None:
        return None
    rows = replace(forms[best], columns=[column for column in forms[best].columns if len(column.cells)])
    timing = timing_among([column for column in rows.columns if not roles.is_named("redcap.*|eventname", column)])
    if timing and (timing.key != "time" or time_zero_among(shape.stays.columns)):
        return Serial(rows, timing, {form.name: [best]})
    first = _first_alone(rows, instance, "1")
    event = {shape.visits.column: shape.visits.baseline} if shape.visits else shape.keep
    return replace(first, keep={form.name: [best], **first.keep, **event})
