"""Which stays are the latest. Judged with all the others, a feed that broke last month would be outnumbered."""

import numpy as np

from sepsimart.python_assets.arrays import Flags, Floats

LATEST_DAYS = 30
MIN_LATEST = 50
"""Where fewer stays are that recent, the latest reach back until they are this many."""
_OUTLIERS = 5


def latest_by_date(days: Floats) -> Flags:
    """The last 30 days of these times zero, which are NaN where unknown."""
    newest_first = -np.sort(-days[~np.isnan(days)])
    if not len(newest_first):
        return np.zeros(len(days), dtype=bool)
    # Counted from the fifth newest stay, so that a mistyped year does not become the latest month.
    newest, oldest = (newest_first[:count][-1] for count in (_OUTLIERS, MIN_LATEST))
    return np.asarray((days > newest - LATEST_DAYS) | (days >= oldest))


def latest_by_arrival(arrivals: Floats) -> Flags:
    """All that came with the newest release that brought any, then earlier ones. NaN is there from the first."""
    is_latest = np.zeros(len(arrivals), dtype=bool)
    if n_arrived := int(np.count_nonzero(~np.isnan(arrivals))):
        n_newest = int(np.count_nonzero(arrivals == np.nanmax(arrivals)))
        is_latest[np.argsort(-arrivals, kind="stable")[: min(max(n_newest, MIN_LATEST), n_arrived)]] = True
    return is_latest
