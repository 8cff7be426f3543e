"""Turns long tables into arrays in the cohort's order. Each table needs the column `position`."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation

from sepsimart.python_assets.arrays import Flags
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.stats.sample import Sample

MAIN_KINDS = ("index", "learner", "comparator")


def where(table: DuckDBPyRelation, **values: str | int) -> DuckDBPyRelation:
    """The rows that have these values in these columns."""
    for column, value in values.items():
        table = table.filter(ColumnExpression(column) == ConstantExpression(value))
    return table


def wide(table: DuckDBPyRelation, by: str, names: Sequence[str], n_stays: int, value: str = "value") -> pd.DataFrame:
    """A row per stay, and a column for each of the names, which are looked for in the column `by`."""
    listed = f"[{', '.join(map(quoted, names))}]::varchar[]"
    cells = (
        table.select(f'position, list_position({listed}, "{by}") - 1 as variable, "{value}" as value')
        .filter("variable is not null and value is not null")
        .fetchnumpy()
    )
    values = np.full((n_stays, len(names)), np.nan, order="F")
    values[cells["position"], cells["variable"]] = cells["value"]
    return pd.DataFrame(values, columns=list(names))


def has_row(cohort: Cohort, table: DuckDBPyRelation) -> Flags:
    """For each stay of the cohort, whether the table has a row for it."""
    return cohort.stays.index.isin(table.select("position").df()["position"])


def headline_samples(
    cohort: Cohort, predictions: DuckDBPyRelation, scorers: pd.DataFrame
) -> Iterator[tuple[str, str, Sample]]:
    """The first repetition's predictions of each index, learner and comparator, by scorer and validation."""
    main = set(scorers["scorer"][scorers["kind"].isin(MAIN_KINDS)])
    for scorer, validation in sorted(predictions.select("scorer, validation").distinct().fetchall()):
        if scorer in main and validation != "loo":
            own = where(predictions, scorer=scorer, validation=validation, repetition=1)
            rows = own.select("position, risk_score, probability, alert::double").order("position").df()
            at = rows.pop("position").to_numpy(dtype=np.int64)
            facts = cohort.patients[at], cohort.outcome[at], cohort.weights[at]
            yield scorer, validation, Sample(at, *facts, *rows.to_numpy().T)
