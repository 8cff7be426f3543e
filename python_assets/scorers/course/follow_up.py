"""The outcome of a stay as seen from each hour at which it is at risk, and its weight for censoring."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Flags, Floats, Ints


def final_outcome(stays: pd.DataFrame) -> Floats:
    """The study's outcome, also for a stay that ended inside the window."""
    return stays["outcome"].fillna(stays["early_outcome"]).to_numpy(dtype=float)


def every_hour(last_hours: Ints, first_hours: Ints, step: int) -> tuple[Ints, Ints]:
    """Each stay's hours from its first to its last, as two arrays: the stay's row, and the hour."""
    sizes = np.maximum((last_hours - first_hours) // step + 1, 0)
    rows = np.repeat(np.arange(len(sizes)), sizes)
    return rows, first_hours[rows] + step * (np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[rows])


def outcomes_at(
    stays: pd.DataFrame, rows: Ints, hours: Ints, window_to: int, within_hours: int | None
) -> tuple[Floats, Floats]:
    """For each row of the stays, at the hour beside it: the outcome and its weight, both NaN where it is not known.

    The weight is the inverse chance of being followed from that hour until the outcome was known. That chance is
    learned from `stays`.
    """
    ended, ending = stays["end_hours"].to_numpy(dtype=float), stays["ending"].to_numpy()
    if within_hours:
        until, counts = hours + within_hours, np.ones(len(stays))
        is_event, is_lost = (ending == "event")[rows], (ending == "censored")[rows]
        ends_first = ended[rows] < until
        is_unknown = (is_lost & ends_first) | (is_event & np.isnan(ended[rows]))
        outcome = np.where(is_unknown, np.nan, is_event & ends_first)
    else:
        # The stays' own weights already allow for those that were lost after the window.
        until, counts = np.full(len(rows), window_to), stays["weight"].fillna(1).to_numpy(dtype=float)
        outcome = final_outcome(stays)[rows]
    limit = window_to + (within_hours or 0)
    last = np.floor(np.fmin(ended, limit)).clip(0).astype(np.int64)
    log_weight = _log_inverse_chances(last, (ending == "censored") & (last < limit), counts, limit)
    weight = counts[rows] * np.exp(log_weight[np.minimum(last[rows], until)] - log_weight[hours])
    return outcome, np.where(np.isnan(outcome), np.nan, weight)


def _log_inverse_chances(last: Ints, is_lost: Flags, counts: Floats, limit: int) -> Floats:
    """Of being still followed at each whole hour, by Kaplan-Meier. Within an hour, events come first."""
    n_ended, n_lost = (np.bincount(last, counts * among, limit + 1) for among in (1, is_lost))
    n_followed_longer = np.cumsum(n_ended[::-1])[::-1] - n_ended
    odds = np.divide(n_lost, n_followed_longer, out=np.zeros(limit + 1), where=n_followed_longer > 1e-9)
    return np.append(0, np.cumsum(np.log1p(odds)))
