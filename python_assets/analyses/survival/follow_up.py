"""Who enters the survival analysis, and for how long."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort


@dataclass(frozen=True)
class FollowUp:
    """Arrays with an entry per stay."""

    days: Floats
    event: Flags
    patients: Ints
    competing: Flags
    """Whether it ended in something that rules the event out."""

    def __len__(self) -> int:
        return len(self.days)

    @property
    def n_events(self) -> int:
        return int(self.event.sum())

    @property
    def n_patients(self) -> int:
        return len(pd.unique(self.patients))

    @property
    def patients_repeat(self) -> bool:
        return self.n_patients < len(self)

    @property
    def has_contrast(self) -> bool:
        """Whether any stay is known to have outlasted another's event. Without that there is nothing to compare."""
        first = self.days[self.event].min(initial=np.inf)
        return bool(((self.days > first) | ((self.days == first) & ~self.event)).any())

    def take(self, rows: Flags | Ints) -> Self:
        return type(self)(self.days[rows], self.event[rows], self.patients[rows], self.competing[rows])


def dispositions(stays: pd.DataFrame) -> pd.DataFrame:
    """Whether each stay is analysed, or why not: boolean columns of which exactly one is true per stay."""
    days, status = stays["follow_up_days"], stays["outcome_status"]
    outcomes = (status == "event", status.isin(("no_event", "competing", "censored")))
    timed = [days[rows].notna().mean() for rows in outcomes if rows.any()]
    is_one_sided = bool(timed) and min(timed) < max(timed) / 2
    conditions = {
        "invalid_follow_up": status == "invalid",
        # Recent deaths are known before recent survivals, so these stays would pull the curves down.
        "pending": status == "pending",
        "unknown_outcome": status == "unknown",
        # Curves are for the stays that were still at risk when their markers were complete.
        "ended_in_window": status == "ended_in_window",
        "no_follow_up": days.isna(),
        # This happens when days to death is blank for survivors. The curves would then fall to 0.
        "follow_up_depends_on_outcome": days.notna() & is_one_sided,
        "analysed": days.notna(),
    }
    first = np.argmax(list(conditions.values()), axis=0)
    return pd.DataFrame(first[:, None] == np.arange(len(conditions)), stays.index, list(conditions))


def followed(cohort: Cohort, horizon_days: float | None) -> tuple[Cohort, FollowUp]:
    """The stays that can be analysed, and their follow-up, censored at the horizon."""
    cohort = cohort.take(dispositions(cohort.stays)["analysed"].to_numpy())
    days, horizon = cohort.stays["follow_up_days"].to_numpy(dtype=float), horizon_days or np.inf
    event = (cohort.stays["survival_event"].to_numpy() == 1) & (days <= horizon)
    competing = (cohort.stays["outcome_status"] == "competing").to_numpy()
    return cohort, FollowUp(np.minimum(days, horizon), event, cohort.patients, competing)


def survival_accounting(stays: pd.DataFrame) -> pd.DataFrame:
    fates = dispositions(stays)
    return pd.DataFrame({"disposition": fates.columns, "n_stays": fates.sum().to_numpy()})
