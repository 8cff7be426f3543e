"""Recognises the parts of a table of measurements, whether it is long or has a column per code."""

from collections.abc import Sequence
from dataclasses import dataclass

from sepsimart.python_assets.inputs.drafting import roles
from sepsimart.python_assets.inputs.drafting.sample import Column, Sample


@dataclass(frozen=True)
class Readings:
    sample: Sample
    stay: Column | None
    """The id in the table of stays."""
    id: Column | None
    when: Column | None
    codes: Sequence[Column]
    """Each code's values, as if it were a column."""
    code: Column | None = None
    value: Column | None = None
    unit: Column | None = None

    @property
    def is_dated(self) -> bool:
        return bool(self.when and self.when.is_dated)


def readings_of(sample: Sample, stays: Sample) -> Readings:
    def first(pattern: str) -> Column | None:
        return next(iter(roles.named(pattern, sample.columns)), None)

    names = {column.name.lower() for column in sample.columns}
    shared = (c for c in stays.columns if c.name.lower() in names and c.cells.nunique() == stays.n_rows)
    stay = roles.id_columns(stays)[0] or next((column for column in shared if not column.is_dated), None)
    when = first(roles.WHEN) or next((column for column in sample.columns if column.is_dated), None)
    same_name = [column for column in sample.columns if stay and column.name.lower() == stay.name.lower()]
    stay_id = same_name[0] if same_name else first(roles.STAY) or first(roles.PATIENT)
    code, value = first(roles.CODE), max(roles.named(roles.VALUE, sample.columns), key=_share_of_numbers, default=None)
    if not (code and value):
        return Readings(sample, stay, stay_id, when, sample.columns)
    groups = value.cells.groupby(code.cells.reindex(value.cells.index))
    codes = [Column(str(name), [str(name)], cells) for name, cells in groups]
    return Readings(sample, stay, stay_id, when, codes, code, value, first(roles.UNIT))


def _share_of_numbers(column: Column) -> float:
    return len(column.numbers) / max(len(column.cells), 1)
