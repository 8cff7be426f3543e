"""Small-count suppression: a count of under 10 patients is hidden, any other is rounded to 5, and rates use those."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.stats.proportions import wilson_interval

MIN_COUNT = 10
STEP = 5
FLAG = "is_suppressed"
SUPPRESSED = f"suppressed: it may rest on fewer than {MIN_COUNT} patients"
FEW_EVENTS = f"suppressed: fewer than {MIN_COUNT} patients had the event"
NEARLY_ALL = f"suppressed: fewer than {MIN_COUNT} stays were without the event"


def rounded(counts: ArrayLike) -> Floats:
    return np.asarray(STEP * np.floor(np.asarray(counts, dtype=float) / STEP + 0.5))


def shared_count(counts: ArrayLike, is_enough: ArrayLike) -> Floats:
    """The rounded counts, or NaN where they are too small. A 0 is shown."""
    return np.where(np.asarray(is_enough, dtype=bool) | (np.asarray(counts) == 0), rounded(counts), np.nan)


def shared_part(parts: ArrayLike, wholes: ArrayLike, is_enough: ArrayLike) -> Floats:
    """Like `shared_count`, for a part of a group such as its events.

    It is also hidden where it is 0 or rounds to the whole group, since that would reveal everyone's outcome.
    """
    is_shown = np.asarray(is_enough, dtype=bool) & (rounded(parts) < rounded(wholes))
    return np.where(is_shown | (np.asarray(wholes) == 0), rounded(parts), np.nan)


def rate(hits: float, total: float, size: float) -> tuple[float, float, float]:
    """The rate of two rounded counts, with Wilson's interval for `size` independent stays.

    NaN where it would be 0 or 1.
    """
    if not 0 < hits < total:
        return np.nan, np.nan, np.nan
    low, high = wilson_interval(hits / total * size, size)
    return hits / total, float(low), float(high)


@dataclass(frozen=True)
class Group:
    """Some stays with a known outcome. The arrays have an entry for each."""

    patients: Ints
    is_event: Flags
    weights: Floats

    @classmethod
    def of(cls, stays: pd.DataFrame) -> Self:
        return cls(stays["patient"].to_numpy(), stays["outcome"].to_numpy() == 1, stays["weight"].to_numpy())

    def __len__(self) -> int:
        return len(self.patients)

    def take(self, rows: Flags | Ints) -> Self:
        return type(self)(self.patients[rows], self.is_event[rows], self.weights[rows])

    @property
    def is_enough(self) -> bool:
        # Looking at the first stays is nearly always enough, and saves sorting a million.
        return any(len(np.unique(part)) >= MIN_COUNT for part in (self.patients[:1000], self.patients))

    @property
    def weight(self) -> float:
        """The rounded weighted count. Without censoring it is the rounded count."""
        return float(rounded(self.weights.sum()))

    def effective_size(self, hits: Flags) -> float:
        """The rounded count over a rounded design effect, which is 1 unless patients repeat or weights differ."""
        share = np.average(hits, weights=self.weights)
        by_patient = np.bincount(pd.factorize(self.patients)[0], self.weights * (hits - share)) / self.weights.sum()
        effect = np.sum(by_patient**2) * len(self) / (share * (1 - share)) if 0 < share < 1 else 1
        return float(rounded(len(self))) / max(round(effect, 1), 1)

    def outcomes(self) -> dict[str, Any]:
        """The shareable counts and event rate."""
        events = self.take(self.is_event)
        values = (np.nan,) * 3
        if events.is_enough and rounded(len(events)) < rounded(len(self)):
            values = rate(events.weight, self.weight, self.effective_size(self.is_event))
        is_hidden = bool(len(self) and np.isnan(values[0]))
        reason = NEARLY_ALL if events.is_enough else FEW_EVENTS if self.is_enough else SUPPRESSED
        return {
            "n_stays": float(shared_count(len(self), self.is_enough)),
            "n_events": np.nan if is_hidden else float(rounded(len(events))),
            **dict(zip(("event_rate", "ci_low", "ci_high"), values, strict=True)),
            "note": reason if is_hidden else None if len(self) else "no stay falls here",
            FLAG: is_hidden,
        }
