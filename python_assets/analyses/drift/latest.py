"""Picks the latest stays. Drift is tested on them too, since among all stays a feed that just broke would not show."""

import numpy as np

from sepsimart.python_assets.arrays import Flags, Floats

LATEST_DAYS = 30
MIN_LATEST = 50
"""If fewer stays are recent, earlier ones are added until there are this many."""
_OUTLIERS = 5


def latest_by_date(days: Floats) -> Flags:
    """Flags the stays whose time zero is in the cohort's last 30 days. An unknown time is NaN."""
    newest_first = -np.sort(-days[~np.isnan(days)])
    if not len(newest_first):
        return np.zeros(len(days), dtype=bool)
    # Counted from the fifth newest stay, so that a mistyped year does not become the latest month.
    newest, oldest = (newest_first[:count][-1] for count in (_OUTLIERS, MIN_LATEST))
    return np.asarray((days > newest - LATEST_DAYS) | (days >= oldest))


def latest_by_arrival(arrivals: Floats) -> Flags:
    """Flags the stays that the newest release added, and earlier arrivals if they are few.

    NaN marks the first release's.
    """
    is_latest = np.zeros(len(arrivals), dtype=bool)
    if n_arrived := int(np.count_nonzero(~np.isnan(arrivals))):
        n_newest = int(np.count_nonzero(arrivals == np.nanmax(arrivals)))
        is_latest[np.argsort(-arrivals, kind="stable")[: min(max(n_newest, MIN_LATEST), n_arrived)]] = True
    return is_latest
