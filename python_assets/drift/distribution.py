"""A marker's or score's training distribution, in bins that hold no patient's record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.scoring.scorer import stack

MAX_BINS = 10
MIN_PATIENTS = 10
"""The fewest behind a bin or a median."""


@dataclass(frozen=True)
class Distribution:
    kind: str
    name: str
    edges: Floats
    """Where each bin but the last ends."""
    counts: Ints
    n_missing: int
    n_patients: int
    """In the whole cohort, with a value or without."""
    median: float

    @classmethod
    def learn(cls, kind: str, name: str, values: Floats, patients: Ints) -> Self:
        observed = ~np.isnan(values)
        return cls._counted(kind, name, _edges(values[observed], patients[observed]), values, patients)

    def recount(self, values: Floats, patients: Ints) -> Self:
        """Another cohort in the same bins."""
        return self._counted(self.kind, self.name, self.edges, values, patients)

    @classmethod
    def _counted(cls, kind: str, name: str, edges: Floats, values: Floats, patients: Ints) -> Self:
        observed = ~np.isnan(values)
        counts = np.bincount(np.searchsorted(edges, values[observed]), minlength=len(edges) + 1)
        has_median = _n_distinct(patients[observed]) >= MIN_PATIENTS
        median = float(f"{np.median(values[observed]):.3g}") if has_median else np.nan
        return cls(kind, name, edges, counts, int((~observed).sum()), _n_distinct(patients), median)

    @property
    def n_observed(self) -> int:
        return int(self.counts.sum())

    @property
    def n_stays(self) -> int:
        return self.n_observed + self.n_missing

    @property
    def stay_weight(self) -> float:
        """One patient's stays are not independent evidence, so in a test the stays count as many as the patients."""
        return self.n_patients / self.n_stays


def distribution_tables(distributions: Sequence[Distribution]) -> dict[str, pd.DataFrame]:
    columns = ("kind", "name", "n_observed", "n_missing", "n_patients", "median")
    return {
        "training_distributions": pd.DataFrame({name: getattr(one, name) for name in columns} for one in distributions),
        "training_bins": stack(
            bin_rows(one).assign(n_stays=one.counts) for one in distributions if not np.isnan(one.median)
        ),
    }


def bin_rows(distribution: Distribution) -> pd.DataFrame:
    ends = [*distribution.edges, np.nan]
    keys = {"kind": distribution.kind, "name": distribution.name}
    return pd.DataFrame(keys | {"bin": np.arange(len(ends)) + 1, "value_up_to": ends})


def restore_distributions(totals: pd.DataFrame, bins: pd.DataFrame) -> Iterator[Distribution]:
    """From `training_distributions` and `training_bins`."""
    for row in totals.to_dict("records"):
        own = bins[(bins["kind"] == row["kind"]) & (bins["name"] == row["name"])].sort_values("bin")
        counts = np.array(own["n_stays"] if len(own) else [row["n_observed"]], dtype=np.int64)
        edges = own["value_up_to"].to_numpy(dtype=float)[:-1]
        yield Distribution(row["kind"], row["name"], edges, counts, row["n_missing"], row["n_patients"], row["median"])


def _edges(values: Floats, patients: Ints) -> Floats:
    """The gaps between values that lie nearest the deciles. Ties share a bin, and rounding moves no value across."""
    order = np.argsort(values)
    values, patients = values[order], patients[order]
    gaps = np.flatnonzero(np.diff(values) > 1e-9) + 1
    if not len(gaps):
        return np.empty(0)
    starts = [0]
    for decile in np.arange(1, MAX_BINS) * len(values) / MAX_BINS:
        gap = int(gaps[np.abs(gaps - decile).argmin()])
        if min(_n_distinct(patients[starts[-1] : gap]), _n_distinct(patients[gap:])) >= MIN_PATIENTS:
            starts.append(gap)
    return np.array([(values[start - 1] + values[start]) / 2 for start in starts[1:]])


def _n_distinct(patients: Ints) -> int:
    return int(np.count_nonzero(np.bincount(patients)))
