"""Works out what a row of the file is: a stay, a reading, a visit, or a form of a REDCap record."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import match_markers
from sepsimart.python_assets.inputs.drafting.outcome import code_counts, likeliest_outcome
from sepsimart.python_assets.inputs.drafting.people import is_id_like, person_among, repeated_ids
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample
from sepsimart.python_assets.inputs.drafting.times import Timing, timing_among, visit_among, visit_hours

_ARM = r"_arm_\d+[a-z]?$| \(Arm \d+.*\)$"


@dataclass(frozen=True)
class Visits:
    """For a file whose variables lie in the rows of different visits."""

    column: str
    baseline: Sequence[str]
    """A visit has a label for each arm of the trial."""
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
    return shape if shape.visits or shape.keep or shape.serial else _without_ids_of_people(shape)


def _row_per_stay(table: Sample) -> Shape:
    """An id is unique once the rows that are copies of another are left out."""
    frame = pd.DataFrame({place: column.cells for place, column in enumerate(table.columns)}, index=table.rows)
    stays = table.take(table.rows[~frame.duplicated()])
    filled = [column for column in stays.columns if len(column.cells) >= 0.9 * stays.n_rows]
    unique = [column for column in filled if column.cells.is_unique]
    stay = (
        # The run lists the few rows that repeat an admission's id.
        next((column for column in roles.named(roles.STAY, filled) if column.n_values >= 0.9 * stays.n_rows), None)
        or roles.first_named(roles.RECORD, unique)
        or roles.first_named(roles.PATIENT, unique)
        or next(filter(is_id_like, unique), None)
    )
    return Shape(stays.take(stay.cells.drop_duplicates().index), stay.name) if stay else Shape(table)


def _without_ids_of_people(shape: Shape) -> Shape:
    """No column repeats, yet a column of visits, or ids such as P01-a and P01-b, may show that people do."""
    stays = shape.stays
    if (visit := visit_among(stays.columns)) and not roles.is_named("day", visit):
        first = _in_order(visit, None)[0]
        return replace(shape, stays=stays.where(visit, [first]), keep={visit.name: [first]}).noting(
            f"{visit.name!r} looks like visits, and no column says whose they are, so only the first is kept."
        )
    if stay := stays.column(shape.id):
        stems = Column("", [], stay.cells.str.replace(r"[-_./ ][^-_./ ]{1,5}$|[a-zA-Z]$", "", regex=True))
        found = repeated_ids(replace(stays, columns=[stems, *stays.columns]), likeliest_outcome(stays.columns))
        if any(each.is_certain for each in found):
            return replace(shape, patient="").noting(
                f"The ids in {stay.name!r} seem to begin with a person's id. Put that part in a column of its own."
            )
    return shape


def _has_row_per_stay(table: Sample) -> bool:
    return any(column.n_values >= 0.9 * table.n_rows for column in roles.named(roles.STAY, table.columns))


def _blank_below(table: Sample) -> Shape | None:
    """The id is on a stay's first row alone."""
    outcome = likeliest_outcome(table.columns)
    for place, column in enumerate(() if _has_row_per_stay(table) else table.columns):
        rows = column.cells.index
        if not (5 <= len(rows) <= 0.8 * table.n_rows and rows[0] == table.rows[0] and column.cells.is_unique):
            continue
        if not (is_id_like(column) or (place == 0 and not column.is_numeric)):
            continue
        filled = table.filled_down(column)
        if shape := _serial(filled, filled.columns[place], fill_down=True):
            return shape
        if outcome and outcome.cells.index.isin(rows).all():
            return Shape(table.take(rows), column.name).noting(
                f"{column.name!r} is blank in {table.n_rows - len(rows):,} rows, which have no time and are not used."
            )
    return None


def _repeated_below(table: Sample) -> Shape | None:
    """The id is on each of a stay's rows."""
    found = [] if _has_row_per_stay(table) else repeated_ids(table, likeliest_outcome(table.columns))
    stay = table.column(found[0].column.name) if found and found[0].is_id_like else None
    return _serial(table, stay, fill_down=False) if stay and len(stay.cells) >= 1.3 * stay.n_values else None


def _serial(table: Sample, stay: Column, *, fill_down: bool) -> Shape | None:
    """None unless the rows under one id are one stay over time, with one outcome."""
    varying = [column for column in table.columns if _varies(column, stay)]
    outcome, timing = likeliest_outcome(table.columns), timing_among(varying)
    if not timing or roles.named(roles.TIME_ZERO, varying):
        return None
    note = f"{stay.name!r} has {stay.n_values:,} values in {table.n_rows:,} rows"
    if timing.key == "visit" and sum(0 <= hours < 24 for hours in timing.visits.values()) < 2:
        shape = _by_visit(table, stay, timing.columns[0])
        if shape.visits and not all(shape.visits.at.values()):
            return None
        return replace(shape, fill_down=fill_down).noting(f"{note}, one for each {timing.columns[0].name!r}.")
    if outcome in varying or (timing.key == "time" and not roles.named(roles.TIME_ZERO, table.columns)):
        return None
    stays, keep = table, {}
    if fill_down:
        stays = table.take(stay.cells.drop_duplicates().index)
    if outcome and not _is_on_every_row(stays.columns[table.columns.index(outcome)], stays, stay, outcome):
        keep = {outcome.name: list(code_counts(outcome))}
        stays = table.where(outcome, keep[outcome.name])
    constant = [
        column
        for column, whole in zip(stays.columns, table.columns, strict=True)
        if whole not in varying and _is_on_every_row(column, stays, stay, whole)
    ]
    stays = replace(stays, columns=constant).take(stay.cells.reindex(stays.rows).dropna().drop_duplicates().index)
    serial = Serial(replace(table, columns=[stay, *(c for c in table.columns if not stays.column(c.name))]), timing)
    return Shape(stays, stay.name, fill_down=fill_down, keep=keep, serial=serial).noting(
        f"{note}: they are readings over time, so the file is drafted as both the stays and the measurements."
    )


def _varies(column: Column, stay: Column) -> bool:
    return bool((column.cells.groupby(stay.cells).nunique() > 1).any())


def _is_on_every_row(column: Column, stays: Sample, stay: Column, whole: Column) -> bool:
    """Whether each stay that has a value anywhere in the file has it in all its rows among `stays`."""
    ids = stay.cells.reindex(stays.rows)
    return bool(ids.index[ids.isin(stay.cells.reindex(whole.cells.index).dropna())].isin(column.cells.index).all())


def _in_order(visit: Column, stay: Column | None) -> list[str]:
    """By what the labels say, or else by where they come among a stay's rows."""
    if hours := visit_hours(visit):
        return list(hours)
    labels = visit.cells.drop_duplicates()
    if labels.str.fullmatch(r"\D{0,10}[0-9]+").all() and labels.str.replace("[0-9]+", "", regex=True).nunique() == 1:
        return sorted(labels, key=lambda label: float(re.sub(r"^\D*?(?=-?\d)", "", label)))
    return list(
        stay.cells.groupby(stay.cells).cumcount().groupby(visit.cells).mean().sort_values().index if stay else labels
    )


def _by_visit(table: Sample, stay: Column, visit: Column) -> Shape:
    """Takes each column from the first visit that has it, and the outcome from the one that has its last word."""
    events = replace(visit, cells=visit.cells.str.replace(_ARM, "", regex=True))
    order = _in_order(events, stay)
    rank = events.cells.map({event: place for place, event in enumerate(order)}).astype(int)

    def labels(place: int) -> list[str]:
        return sorted(visit.cells[rank == place].unique())

    def by_stay(column: Column, place: int) -> "pd.Series[str]":
        return column.cells[rank.reindex(column.cells.index) == place].groupby(stay.cells).first()

    first = {}
    for column in table.columns:
        counts = rank.reindex(column.cells.index).value_counts().sort_index()
        first[column.name] = int(next(iter(counts.index[counts >= 0.3 * counts.max()]), 0))
    with_markers = [first[found[0].column.name] for found in match_markers(table.columns).values() if found[0].fits]
    baseline = min(with_markers, key=lambda place: (-with_markers.count(place), place), default=0)
    ids = stay.cells[rank.reindex(stay.cells.index) == baseline].drop_duplicates()
    at = {
        name: labels(place)
        for name, place in first.items()
        if place != baseline and name not in (stay.name, visit.name)
    }
    too_late = frozenset(name for name, place in first.items() if place > baseline)
    first |= {stay.name: baseline, visit.name: baseline}
    if outcome := likeliest_outcome(table.columns):
        in_time = outcome.cells.reindex(rank.sort_values(kind="stable").index).dropna()
        final = in_time.groupby(stay.cells).last().reindex(ids).dropna()
        whole = (p for p in (baseline, *range(len(order))) if by_stay(outcome, p).reindex(final.index).equals(final))
        place = next(whole, None)
        first[outcome.name] = first[outcome.name] if place is None else place
        at.pop(outcome.name, None)
        at |= {} if place == baseline else {outcome.name: [] if place is None else labels(place)}
    columns = [
        replace(c, cells=by_stay(c, first[c.name]).reindex(ids).set_axis(ids.index).dropna()) for c in table.columns
    ]
    stays = replace(table, columns=columns, rows=ids.index)
    if not at:
        return Shape(stays, stay.name, keep={visit.name: labels(baseline)})
    return Shape(stays, stay.name, visits=Visits(visit.name, labels(baseline), at, too_late))


def _redcap(table: Sample) -> Shape | None:
    """REDCap puts the record's id first, and adds a row for each event and for each repeat of a form."""
    event = roles.first_named("redcapeventname|eventname", table.columns[1:4])
    form = roles.first_named("(redcap)?repeatinstrument", table.columns)
    instance = roles.first_named("(redcap)?repeatinstance", table.columns)
    record = table.columns[0]
    if record.cells.is_unique or not (
        form
        or (event and roles.is_named(f"redcap.*|{roles.RECORD}", event if event.name.startswith("redcap") else record))
    ):
        return None
    stays, keep = table, {}
    if form and len(form.cells):
        stays, keep = table.where(form, [""]), {form.name: [""]}
    if instance and (repeats := stays.column(instance.name)) and len(repeats.cells):  # a whole event repeats
        stays, keep = stays.where(repeats, ["", "1"]), keep | {instance.name: ["", "1"]}
    if not stays.n_rows:
        return None
    if event and (events := stays.column(event.name)) and events.n_values > 1:
        shape = _by_visit(stays, stays.columns[0], events)
    else:
        shape = Shape(stays, record.name)
    serial = _repeating_form(table, record, form, instance, shape) if form and instance else None
    return replace(shape, keep={**keep, **shape.keep}, serial=serial).noting(
        f"This is a REDCap export of {record.n_values:,} records in {table.n_rows:,} rows."
    )


def _repeating_form(table: Sample, record: Column, form: Column, instance: Column, shape: Shape) -> Serial | None:
    """The form with the most markers, since the measurements have one column of times."""
    forms = {}
    for name in form.cells.unique():
        rows = table.where(form, [name])
        forms[name] = replace(rows, columns=[column for column in rows.columns if len(column.cells)])
    n_markers = {name: sum(m[0].fits for m in match_markers(rows.columns).values()) for name, rows in forms.items()}
    best = max(forms, key=lambda name: (n_markers[name], len(forms[name].rows)), default=None)
    if best is None:
        return None
    rows, keep = forms[best], {form.name: [best]}
    timing = timing_among([column for column in rows.columns if not roles.is_named("redcap.*|eventname", column)])
    if not timing or (timing.key == "time" and not any(column.is_dated for column in shape.stays.columns)):
        # Without times, the first instance stands for the start of the stay.
        timing = Timing("visit", [instance], {"1": 0})
        keep |= {instance.name: ["1"]}
        if shape.visits:
            keep |= {shape.visits.column: list(shape.visits.baseline)}
    return Serial(rows, timing, keep)
