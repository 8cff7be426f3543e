"""The exact release that a shareable form is made from, and what the rules need to know of its patients."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import duckdb
import numpy as np
import pandas as pd

from sepsimart.python_assets.quoting import quoted
from sepsimart.python_assets.suppression.counts import MIN_COUNT, rounded

Tables = Callable[[str], duckdb.DuckDBPyRelation]
"""Gives a published table by its name, with every declared column."""
Result = TypeVar("Result")

VALUES = {"marker_values": "marker", "covariate_values": "covariate", "comparator_values": "comparator"}


class Source:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._read: dict[str, pd.DataFrame] = {}
        self._results: dict[object, Any] = {}

    def read(self, name: str) -> pd.DataFrame:
        """A table of aggregates, with its counts as floats, in an order that does not depend on the file's."""
        if name not in self._read:
            rows = self.tables(name).order("columns(*)").df()
            self._read[name] = rows.astype({name: float for name in rows.columns if name.startswith("n_")})
        return self._read[name].copy()

    def once(self, work: Callable[["Source"], Result]) -> Result:
        """Returns `work(self)`, computed only once however many rules ask for it."""
        if work not in self._results:
            self._results[work] = work(self)
        result: Result = self._results[work]
        return result

    def with_stays(self, name: str, **equal_to: object) -> duckdb.DuckDBPyRelation:
        """A per-stay table, filtered by `equal_to`, with `outcome`, `weight`, and the ids hashed as `stay` and
        `patient`.
        """
        rows = self.tables(name)
        for column, value in equal_to.items():
            rows = rows.filter(f"{column} = {quoted(str(value))}")
        stays = self.tables("stays").project(
            "stay_id, hash(stay_id) as stay, hash(patient_id) as patient, outcome, weight"
        )
        return rows.set_alias("listed").join(stays.set_alias("known"), "stay_id")

    def with_outcomes(self, name: str, columns: str, **equal_to: object) -> pd.DataFrame:
        """These columns of `with_stays`, for the stays with a known outcome."""
        rows = self.with_stays(name, **equal_to).filter("outcome is not null")
        return pd.DataFrame(rows.project(f"stay, patient, outcome, weight, {columns}").df())

    @cached_property
    def n_stays(self) -> int:
        return len(self.tables("stays"))

    @cached_property
    def min_stays(self) -> int:
        """The fewest stays that are sure to be of 10 different patients. It is 10 if no patient has two stays."""
        return self._min_stays_among("true")

    @cached_property
    def min_events(self) -> int:
        """Like `min_stays`, among the stays with the event."""
        return self._min_stays_among("outcome = 1")

    def _min_stays_among(self, condition: str) -> int:
        visits = self.tables("stays").filter(condition).aggregate("count(*) - 1 as returns", "patient_id")
        return MIN_COUNT + sum(
            int(returns) for (returns,) in visits.order("returns desc").limit(MIN_COUNT - 1).fetchall()
        )

    @cached_property
    def mean_weights(self) -> dict[int, float]:
        """The mean censoring weight of the stays with each outcome."""
        return {0: 1.0, 1: 1.0} | dict(self.tables("stays").aggregate("outcome, round(avg(weight), 9)").fetchall())

    def weighted_rate(self, n_events: "pd.Series[float]", event_rate: "pd.Series[float]") -> "pd.Series[float]":
        """The event rate from rounded weighted counts, where only totals are known. Each event gets the mean weight."""
        events = n_events * self.mean_weights[1]
        totals = events / event_rate
        return pd.Series(rounded(events), events.index) / rounded(totals.where(rounded(totals) > rounded(events)))

    @cached_property
    def variables(self) -> pd.DataFrame:
        """By numeric variable: the `decimals` that it is recorded to, `is_binary`, and `is_rare`.

        A variable is rare where under 10 patients have another value than the usual one.
        """
        found = {}
        for table, column in VALUES.items():
            numbers = self.tables(table).filter("value is not null")
            for (name,) in numbers.project(column).distinct().fetchall():
                counts = numbers.filter(f"{column} = {quoted(name)}").project("value").df()["value"].value_counts()
                decimals = next((d for d in range(4) if np.allclose(counts.index, np.round(counts.index, d), 0)), 9)
                found[name] = (decimals, len(counts) <= 2, counts.sum() - counts.max() < self.min_stays)
        return pd.DataFrame(list(found.values()), list(found), ["decimals", "is_binary", "is_rare"])

    def is_variable(self, kind: str, names: "pd.Series[str]") -> "pd.Series[bool]":
        """Whether each name's variable is of this kind, `is_binary` or `is_rare`.

        A name may be a scorer's, as marker:NAME.
        """
        found = self.variables.index[self.variables[kind].astype(bool)]
        return names.isin([prefix + name for name in found for prefix in ("", "marker:", "comparator:")])

    @cached_property
    def common_levels(self) -> set[tuple[str, str]]:
        """The (covariate, level) pairs of at least 10 patients.

        A rarer level's name, such as a diagnosis, can identify one.
        """
        levels = self.with_stays("covariate_values").filter("level is not null")
        counted = levels.aggregate("covariate, level, count(distinct patient) as n")
        return {(name, level) for name, level, n in counted.fetchall() if n >= MIN_COUNT}

    def without_rare_levels(self, rows: pd.DataFrame, variable: str) -> pd.DataFrame:
        pairs = zip(rows[variable], rows["level"], strict=True)
        return rows.loc[[pd.isna(level) or (name, level) in self.common_levels for name, level in pairs]]
