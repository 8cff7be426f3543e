"""Selects a table's rows by a column of labels: `measurements.keep` and `stays.visit`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from sepsimart.python_assets.errors import InputError, did_you_mean
from sepsimart.python_assets.inputs.landing.database import LandingDatabase
from sepsimart.python_assets.inputs.reading.table import TextTable
from sepsimart.python_assets.study.schema import Study


def code_key(code: str) -> str:
    """What makes `Final` and `final `, or `1` and `1.0`, the same code."""
    return code.strip().lower().removesuffix(".0")


def kept_rows(
    database: LandingDatabase, table: TextTable, columns: Sequence[str], keep: Mapping[str, Sequence[str]]
) -> tuple[TextTable, int]:
    """The rows that have a listed value in each column, and how many of the listed values no row has."""
    if not keep:
        return table, 0
    conditions, n_absent = [], 0
    for place, (column, values) in enumerate(zip(columns, keep.values(), strict=True)):
        listed = set(map(code_key, values))
        found = [label for label in _labels(database, table, column) if code_key(label) in listed]
        database.register(f"kept_{place}", pa.table({"label": pa.array(found, pa.string())}))
        conditions.append(f"coalesce({column}, '') in (select label from kept_{place})")
        n_absent += len(listed - set(map(code_key, found)))
    relation = f"(select * from {table.relation} where {' and '.join(conditions)})"
    [(n_rows,)] = database.rows(f"select count(*) from {relation}")
    return replace(table, relation=relation, n_rows=n_rows), n_absent


def with_visit_numbers(database: LandingDatabase, table: TextTable, column: str, study: Study) -> str:
    """The stays with `visit_number`: the row's place in `study.visits`, or NULL where nothing is taken from it."""
    if not study.stays.visit:
        return f"(select *, 0 as visit_number from {table.relation})"
    labels = _labels(database, table, column)
    numbers = {code_key(label): number for number, visit in enumerate(study.visits) for label in visit}
    found = {label: numbers[code_key(label)] for label in labels if code_key(label) in numbers}
    for number, visit in enumerate(study.visits):
        # New patients, who are only scored, may not have reached a later visit yet.
        if number not in found.values() and not (number and study.frozen):
            raise InputError(
                f"{study.stays.path}: no row has {min(visit)!r} in the column {study.stays.visit!r}."
                f"{did_you_mean(min(visit), sorted(labels))} Correct the `at` that names it."
            )
    database.register(
        "found_visits",
        pa.table({"label": pa.array(found, pa.string()), "visit_number": pa.array(found.values(), pa.int32())}),
    )
    return f"(select * from {table.relation} left join found_visits on coalesce({column}, '') = label)"


def _labels(database: LandingDatabase, table: TextTable, column: str) -> list[str]:
    return [label for (label,) in database.rows(f"select distinct coalesce({column}, '') from {table.relation}")]
