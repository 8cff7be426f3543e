"""What a check expects of its frame: as expectations for the suite, and then as rows of `quality_checks`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sepsimart.expectations.checkpoint import Json, Result

TOLERANCE = 1e-9
"""The largest difference that rounding may explain."""


def expectation(kind: str, description: str, **kwargs: Any) -> Json:
    """An expectation in the JSON form in which Great Expectations saves it."""
    return {"type": kind, "description": description, "kwargs": kwargs}


class Rule(ABC):
    result_format = "BASIC"

    def frame(self, measured: pd.DataFrame) -> pd.DataFrame | None:
        """What Great Expectations is given; None where there is nothing to check."""
        return measured

    @abstractmethod
    def expectations(self, frame: pd.DataFrame) -> list[Json]: ...

    @abstractmethod
    def rows(self, frame: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
        """`passed` and `observed`, and optionally `at_least`, `at_most`, `subject` and `limit_changed`."""

    def cannot_run(self, error: str) -> Exception:
        return RuntimeError(f"Great Expectations could not run: {error}")

    def shown(self, results: Sequence[Result]) -> list[Json]:
        """The results for Data Docs."""
        return [result.to_json() for result in results]


class _BySubject(Rule):
    """For a frame with one row per subject, such as a marker or a scorer. Each becomes a row of `quality_checks`."""

    result_format = "COMPLETE"

    def frame(self, measured: pd.DataFrame) -> pd.DataFrame | None:
        return None if measured.empty else measured.reset_index(drop=True)

    def rows(self, frame: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
        return frame.assign(passed=~frame.index.isin([row for result in results for row in result.failed_rows]))


@dataclass(frozen=True)
class Between(_BySubject):
    """`observed` lies within its limits. Where those depend on the study or the subject, the frame has them."""

    quantity: str = "figure"
    """What `observed` is, with its unit, as in "share of stays"."""
    at_least: float = np.nan
    at_most: float = np.nan

    def frame(self, measured: pd.DataFrame) -> pd.DataFrame | None:
        if measured.empty:
            return None
        given = {"at_least": self.at_least, "at_most": self.at_most, **measured.reset_index(drop=True)}
        frame = pd.DataFrame(given).astype({"observed": float, "at_least": float, "at_most": float})
        return frame.fillna({"at_least": -np.inf, "at_most": np.inf}).rename(columns={"observed": self.quantity})

    def expectations(self, frame: pd.DataFrame) -> list[Json]:
        name = self.quantity
        # A range check passes a NULL, so what could not be measured must fail on its own.
        found = [expectation("expect_column_values_to_not_be_null", f"The {name} could be measured", column=name)]
        for limit, key, larger, smaller in (
            ("at_least", "min_value", name, "at_least"),
            ("at_most", "max_value", "at_most", name),
        ):
            first, words = float(frame[limit][0]), f"The {name} is {limit.replace('_', ' ')}"
            if frame[limit].nunique() > 1:
                kind, pair = (
                    "expect_column_pair_values_a_to_be_greater_than_b",
                    {"column_A": larger, "column_B": smaller},
                )
                found.append(expectation(kind, f"{words} its subject's limit", or_equal=True, **pair))
            elif np.isfinite(first):
                kind = "expect_column_values_to_be_between"
                found.append(expectation(kind, f"{words} {first:.4g}", column=name, **{key: first}))
        return found

    def rows(self, frame: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
        rows = super().rows(frame, results).rename(columns={self.quantity: "observed"})
        return rows.replace({"at_least": -np.inf, "at_most": np.inf}, np.nan)


@dataclass(frozen=True)
class Equal(_BySubject):
    """Two columns of counts are equal. `observed` is their difference."""

    first: str
    second: str

    def expectations(self, frame: pd.DataFrame) -> list[Json]:
        words = f"The {self.first} equal the {self.second}".replace("_", " ")
        pair = {"column_A": self.first, "column_B": self.second}
        return [expectation("expect_column_pair_values_to_be_equal", words, ignore_row_if="neither", **pair)]

    def rows(self, frame: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
        return super().rows(frame, results).assign(observed=(frame[self.first] - frame[self.second]).abs(), at_most=0)


@dataclass(frozen=True)
class SumsToOne(Rule):
    """`observed` is how far the column's sum is from 1."""

    column: str

    def expectations(self, frame: pd.DataFrame) -> list[Json]:
        words, limits = f"The {self.column}s sum to 1", {"min_value": 1 - TOLERANCE, "max_value": 1 + TOLERANCE}
        return [expectation("expect_column_sum_to_be_between", words, column=self.column, **limits)]

    def rows(self, frame: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
        observed = abs(frame[self.column].sum() - 1)
        return pd.DataFrame([{"passed": results[0].success, "observed": observed, "at_most": TOLERANCE}])


@dataclass(frozen=True)
class Expect(Rule):
    """Any expectation, on the frame as a whole. `observed` counts the rows that break it, or what it counts itself."""

    expectation: Json

    def expectations(self, frame: pd.DataFrame) -> list[Json]:
        return [self.expectation]

    def rows(self, frame: pd.DataFrame, results: Sequence[Result]) -> pd.DataFrame:
        kwargs, counts = self.expectation["kwargs"], results[0].counts
        row: Json = {"passed": results[0].success, "observed": np.nan}
        if "observed_value" in counts:
            at_least, at_most = (kwargs.get(key, kwargs.get("value")) for key in ("min_value", "max_value"))
            row |= {"observed": counts["observed_value"], "at_least": at_least, "at_most": at_most}
        elif counts.keys() >= {"unexpected_count", "element_count"}:
            n_values = counts["element_count"] - counts.get("missing_count", 0)
            allowed = np.floor(n_values * (1 - float(kwargs.get("mostly", 1))) + TOLERANCE)
            row |= {"observed": counts["unexpected_count"], "at_most": allowed}
        return pd.DataFrame([row])
