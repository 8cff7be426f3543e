"""The training distribution of a variable or a score, in bins that reveal no single patient's value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.frames import stack
from sepsimart.python_assets.stats.quantiles import MIN_PATIENTS, has_enough
from sepsimart.python_assets.stats.rounding import roundest_between

MAX_BINS = 10
HIDDEN_COUNT = MIN_PATIENTS // 2
"""The value assumed for a count that a model file hides because it is of 1 to 9 patients."""


@dataclass(frozen=True)
class Distribution:
    """Values are floats, or text for a category; NaN where missing."""

    kind: str
    name: str
    edges: Floats = field(default_factory=lambda: np.empty(0))
    """For a number, where each bin but the last ends."""
    levels: tuple[str, ...] = ()
    """For a category, the level in each bin but the last, which takes all other levels."""
    counts: Ints = field(default_factory=lambda: np.zeros(1, dtype=np.int64))
    n_missing: int = 0
    n_patients: int = 0
    """In the whole cohort, with a value or without."""
    median: float = np.nan
    has_enough: bool = False
    """Whether at least ten patients have a value."""

    @classmethod
    def learn(cls, kind: str, name: str, values: np.ndarray, patients: Ints) -> Self:
        observed = pd.notna(values)
        if values.dtype == object:
            return cls(kind, name, levels=_levels(values[observed], patients[observed])).recount(values, patients)
        return cls(kind, name, edges=_edges(values[observed], patients[observed])).recount(values, patients)

    def recount(self, values: np.ndarray, patients: Ints) -> Self:
        """Another cohort's values, counted in these bins."""
        observed, is_category = pd.notna(values), values.dtype == object
        values, owners = values[observed], patients[observed]
        if is_category:
            bins = pd.Index(self.levels, dtype=object).get_indexer(pd.Index(values)) % self.n_bins
        else:
            bins = _bins(self.edges, values)
        return replace(
            self,
            counts=np.bincount(bins, minlength=self.n_bins),
            n_missing=int((~observed).sum()),
            n_patients=int(np.count_nonzero(np.bincount(patients))),
            median=_median(values, owners) if has_enough(owners) and not is_category else np.nan,
            has_enough=has_enough(owners),
        )

    def can_count(self, values: np.ndarray) -> bool:
        """Whether the values fit these bins.

        They do not if a covariate is a number in one study and a category in the other.
        """
        return not len(self.edges if values.dtype == object else self.levels)

    @property
    def n_bins(self) -> int:
        return len(self.edges) + len(self.levels) + 1

    @property
    def n_observed(self) -> int:
        return int(self.counts.sum())

    @property
    def n_stays(self) -> int:
        return self.n_observed + self.n_missing

    @property
    def stay_weight(self) -> float:
        """Patients per stay. Tests scale their counts by it, since one patient's stays are not independent."""
        return min(self.n_patients / self.n_stays, 1)


def distribution_tables(distributions: Sequence[Distribution]) -> dict[str, pd.DataFrame]:
    columns = ("kind", "name", "n_observed", "n_missing", "n_patients", "median")
    return {
        "training_distributions": pd.DataFrame({name: getattr(one, name) for name in columns} for one in distributions),
        "training_bins": stack(bin_rows(one).assign(n_stays=one.counts) for one in distributions if one.has_enough),
    }


def bin_rows(distribution: Distribution) -> pd.DataFrame:
    numbers = pd.RangeIndex(distribution.n_bins)
    return pd.DataFrame(
        {
            "kind": distribution.kind,
            "name": distribution.name,
            "bin": numbers + 1,
            "value_up_to": pd.Series(distribution.edges).reindex(numbers),
            "level": pd.Series(distribution.levels, dtype=object).reindex(numbers),
        }
    )


def restore_distributions(totals: pd.DataFrame, bins: pd.DataFrame) -> Iterator[Distribution]:
    """The distributions that the tables `training_distributions` and `training_bins` describe."""
    for row in totals.fillna(dict.fromkeys(("n_observed", "n_missing", "n_patients"), HIDDEN_COUNT)).to_dict("records"):
        own = bins[(bins["kind"] == row["kind"]) & (bins["name"] == row["name"])].sort_values("bin")
        yield Distribution(
            row["kind"],
            row["name"],
            edges=own["value_up_to"].dropna().to_numpy(dtype=float),
            levels=tuple(own["level"].dropna()),
            counts=np.array(own["n_stays"] if len(own) else [row["n_observed"]], dtype=np.int64),
            n_missing=int(row["n_missing"]),
            n_patients=int(row["n_patients"]),
            median=row["median"],
            has_enough=bool(len(own)),
        )


def _bins(edges: Floats, values: Floats) -> Ints:
    # A value on an edge is in the lower bin, whatever a change of unit has done to its last bits.
    return np.searchsorted(edges + np.abs(edges) * 1e-9, values)


def _edges(values: Floats, patients: Ints) -> Floats:
    """The bin edges: near each decile, the roundest number among the ten nearest values. Equal values share a bin."""
    order = np.argsort(values)
    values, patients = values[order], patients[order]
    gaps = np.flatnonzero(np.diff(values) > 1e-9) + 1
    reach = MIN_PATIENTS // 2
    gaps = gaps[(gaps >= reach) & (gaps <= len(values) - reach)]
    edges, start = [], 0
    for decile in np.arange(1, MAX_BINS) * len(values) / MAX_BINS if len(gaps) else ():
        gap = int(gaps[np.abs(gaps - decile).argmin()])
        edge = roundest_between(values[gap - reach], values[gap + reach - 1])
        end = int(np.count_nonzero(_bins(np.array([edge]), values) == 0))
        if has_enough(patients[start:end]) and has_enough(patients[end:]):
            edges.append(edge)
            start = end
    return np.array(edges)


def _levels(values: np.ndarray, patients: Ints) -> tuple[str, ...]:
    """The levels that get their own bin.

    Each has at least ten patients, and so do the others together, if there are any.
    """
    sizes = pd.Series(patients).groupby(values).nunique().sort_values(ascending=False, kind="stable")
    levels = list(sizes.index[sizes >= MIN_PATIENTS][: MAX_BINS - 1])
    others = patients[~pd.Index(values).isin(levels)]
    return tuple(levels if has_enough(others) or not len(others) else levels[:-1])


def _median(values: Floats, patients: Ints) -> float:
    """The mean of the ten or eleven middle patients, since the median itself is one patient's value."""
    ranked = np.sort(values[~pd.Index(patients).duplicated()])
    beyond = (len(ranked) - MIN_PATIENTS) // 2
    return float(f"{ranked[beyond : len(ranked) - beyond].mean():.3g}")
