"""One scorer's out-of-sample predictions, with the outcomes that they are evaluated against."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from sepsimart.python_assets.arrays import Flags, Floats, Ints

Row = dict[str, object]


@dataclass(frozen=True)
class Sample:
    """The scored stays with a known outcome, for one validation and repetition, in the cohort's order."""

    position: Ints
    """Each stay's row in the cohort."""
    patients: Ints
    """Whole numbers from 0."""
    outcome: Floats
    weight: Floats
    """The inverse chance of being followed; 1 without censoring."""
    risk: Floats
    probability: Floats
    """NaN where the training stays gave no logistic map."""
    alert: Floats
    """1 or 0; NaN where they gave no threshold."""

    def __len__(self) -> int:
        return len(self.position)

    @property
    def is_event(self) -> Flags:
        return np.asarray(self.outcome == 1)

    @property
    def counts(self) -> Row:
        return {"n_stays": len(self), "n_events": int(self.outcome.sum())}

    @property
    def is_weighted(self) -> bool:
        return bool((self.weight != 1).any())

    def mean(self, values: Floats | Flags) -> float:
        """The mean, weighted for censoring."""
        return float(np.average(values, weights=self.weight))

    @property
    def has_probabilities(self) -> bool:
        return not np.isnan(self.probability).any()

    @property
    def has_alerts(self) -> bool:
        return not np.isnan(self.alert).any()

    def reweighted(self, cohort_weights: Floats) -> Self:
        return replace(self, weight=cohort_weights[self.position])

    def take(self, rows: Flags | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


def shortfall(n_stays: int, n_events: int, min_events: int) -> str | None:
    """Why these stays are too few to evaluate a scorer on; None where they are enough."""
    if not n_stays:
        return "no scored stay has a known outcome"
    if n_events < min_events:
        return f"fewer than {min_events} events"
    return f"fewer than {min_events} non-events" if n_stays - n_events < min_events else None
