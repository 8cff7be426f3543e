"""Recognises the parts of a table of measurements, whether it is long or has a column per code."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.markers import is_unit, names_a_marker, squashed
from sepsimart.python_assets.inputs.drafting.people import is_id_like
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample
from sepsimart.python_assets.inputs.drafting.shape import Serial, Shape
from sepsimart.python_assets.inputs.drafting.times import Timing, timing_among

_MAX_CODES = 5000
_MAX_KEPT = 12
_NOT_BLOOD = r"urine|urin|csf|.*fluid.*|ascit.*|pleural|stool|bonemarrow|sputum|dialysate"
_LEFT_OUT = {
    r"(result|obs|observation)?status": r"cancel.*|prelim.*|pending|.*error|withdrawn|deleted|invalid|rejected",
    r"(specimen|sample)(type|source)?|fluid|material": _NOT_BLOOD,
}
"""The rows to leave out, as {a pattern for the column's name: a pattern for its values}."""


@dataclass(frozen=True)
class Readings:
    sample: Sample
    stay: Column | None
    """The id in the table of stays."""
    id: Column | None
    timing: Timing | None
    codes: Sequence[Column]
    """Each code's values, as if it were a column."""
    keep: Mapping[str, Sequence[str]]
    parts: Mapping[str, Column] = field(default_factory=dict)
    """A long table's other columns, by their keys in the study file."""
    fill_down: bool = False


def serial_readings(shape: Shape, serial: Serial, dictionary: Sample | None) -> Readings:
    stay, rows = shape.stays.column(shape.id), serial.rows
    readings = _readings(rows, stay, rows.column(shape.id), serial.timing, serial.keep, dictionary)
    return replace(readings, fill_down=shape.fill_down)


def readings_of(sample: Sample, shape: Shape, dictionary: Sample | None) -> Readings:
    stay, link = _link(sample, shape)
    timing = timing_among([column for column in sample.columns if column is not link])
    # Each id is written once and many rows have none, so a blank id continues the row above.
    if link and link.cells.is_unique and 0 < len(link.cells) < 0.8 * sample.n_rows and link.cells.index[0] == 0:
        sample = sample.filled_down(link)
        return replace(_readings(sample, stay, sample.column(link.name), timing, {}, dictionary), fill_down=True)
    return _readings(sample, stay, link, timing, {}, dictionary)


def _link(sample: Sample, shape: Shape) -> tuple[Column | None, Column | None]:
    """A column that tells the stays apart, and the column of the readings that has the same values."""
    stays = shape.stays
    unique = [c for c in stays.columns if c.name == shape.id or (c.n_values == stays.n_rows and not c.is_dated)]

    def merit(stay: Column, link: Column) -> tuple[bool, bool, bool, float]:
        ids = link.cells.drop_duplicates()
        n_shared = ids.isin(stay.cells).sum()
        is_named_alike = squashed(stay.name) == squashed(link.name)
        is_likely = is_named_alike or (is_id_like(stay) and is_id_like(link))
        is_shared = n_shared > 0.3 * min(len(ids), stay.n_values)
        return is_likely and is_shared, is_named_alike, stay.name == shape.id, n_shared / (len(ids) or 1)

    merits = {(stay, link): merit(stay, link) for stay in unique for link in sample.columns}
    best = max(merits, key=merits.__getitem__, default=None)
    return best if best and any(merits[best][:2]) else (stays.column(shape.id), None)


def _readings(
    sample: Sample,
    stay: Column | None,
    link: Column | None,
    timing: Timing | None,
    keep: Mapping[str, Sequence[str]],
    dictionary: Sample | None,
) -> Readings:
    keep = {**keep, **_rows_to_keep(sample.columns)}
    kept = sample
    for name, wanted in keep.items():
        kept = kept.where(column, wanted) if (column := kept.column(name)) else kept
    taken = {column.name for column in (link, *(timing.columns if timing else ())) if column}
    others = [column for column in kept.columns if column.name not in taken]
    code, labels = _code_column(others, dictionary)
    values = [column for column in others if column is not code and len(column.numbers)]
    value = max(roles.named(roles.VALUE, values), key=lambda c: len(c.numbers) / len(c.cells), default=None)
    if code and not value and _n_markers(labels.values() or code.cells.unique()) > 1:
        value = max((c for c in values if not is_id_like(c)), key=lambda column: column.n_values, default=None)
    if not (code and value):
        return Readings(sample, stay, link, timing, others, keep)
    by_cells = (c for c in others if not c.is_numeric and c.cells.head(200).map(is_unit).sum() > len(c.cells[:200]) / 2)
    unit = roles.first_named(roles.UNIT, others) or next(by_cells, None)
    entered = roles.first_named(roles.ENTERED, [column for column in others if column.is_dated])
    entered = entered if timing and timing.tells_draws_apart else None
    units = unit.cells.groupby(code.cells).agg(lambda cells: cells.mode()[0]) if unit else pd.Series(dtype=str)
    codes = [
        Column(str(name), [labels.get(str(name), str(name))], cells, units.get(name, ""))
        for name, cells in value.cells.groupby(code.cells.reindex(value.cells.index))
    ]
    parts = {"code": code, "value": value, "unit": unit, "entered": entered}
    return Readings(sample, stay, link, timing, codes, keep, {key: part for key, part in parts.items() if part})


def _rows_to_keep(columns: Sequence[Column]) -> dict[str, list[str]]:
    keep = {}
    for name, unwanted in _LEFT_OUT.items():
        for column in roles.named(name, [column for column in columns if column.n_values <= _MAX_KEPT]):
            wanted = [value for value in sorted(column.cells.unique()) if not re.fullmatch(unwanted, squashed(value))]
            if 0 < len(wanted) < column.n_values:
                keep[column.name] = [*wanted, ""]
    return keep


def _n_markers(labels: Iterable[str]) -> int:
    return sum(map(names_a_marker, labels))


def _code_column(columns: Sequence[Column], dictionary: Sample | None) -> tuple[Column | None, dict[str, str]]:
    """The column that says what was measured, and what the dictionary calls each code."""
    if dictionary:
        return _looked_up(columns, dictionary)
    texts = [column for column in columns if column.n_values <= _MAX_CODES and not column.is_numeric]
    n_named = {column: _n_markers(column.cells.unique()) for column in texts if not column.is_dated}
    best = max(n_named, key=n_named.__getitem__, default=None)
    return (best if best and n_named[best] > 1 else roles.first_named(roles.CODE, columns)), {}


def _looked_up(columns: Sequence[Column], dictionary: Sample) -> tuple[Column, dict[str, str]]:
    pairs = [(key, code) for key in dictionary.columns for code in columns if squashed(key.name) == squashed(code.name)]
    if not pairs:
        raise InputError(
            f"{dictionary.source.path}: it shares no column's name with the measurements. "
            "Give the column of codes the same name in both files."
        )
    key, code = max(pairs, key=lambda pair: pair[0].n_values)
    label = max(dictionary.columns, key=lambda column: _n_markers(column.cells.unique()[:_MAX_CODES]))
    names = label.cells
    for column in (each for each in dictionary.columns if each is not label):
        # Creatinine in urine is not creatinine.
        fluids = column.cells[column.cells.map(lambda cell: bool(re.fullmatch(_NOT_BLOOD, squashed(cell))))]
        names = (names + " in " + fluids.str.lower()).fillna(names)
    return code, dict(zip(key.cells, names.reindex(key.cells.index).fillna(key.cells), strict=True))
