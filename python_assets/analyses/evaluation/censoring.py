"""Weights for censoring within a subgroup or a period. The model `int_weights` makes the whole cohort's in SQL."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsimart.python_assets.arrays import Flags, Floats


def weights_within(stays: pd.DataFrame, groups: ArrayLike) -> Floats:
    """Censoring weights estimated within each group, since one site or month may lose more patients than another.

    `stays` has the columns of the table of that name, and its censored stays too.
    """
    weights, status = stays["weight"].to_numpy(dtype=float, copy=True), stays["outcome_status"]
    is_censored = (status == "censored").to_numpy()
    if not is_censored.any():
        return weights
    days = stays["follow_up_days"].fillna(0).mask(status == "no_event", np.inf).to_numpy(dtype=float)
    for rows in stays.groupby([stays["weight_group"], np.asarray(groups)]).indices.values():
        weights[rows] = _inverse_chance_of_follow_up(days[rows], is_censored[rows])
    return weights


def _inverse_chance_of_follow_up(days: Floats, is_censored: Flags) -> Floats:
    _, day = np.unique(days, return_inverse=True)
    n_followed_longer = len(days) - np.cumsum(np.bincount(day))
    growth = 1 + np.bincount(day, is_censored)[:-1] / n_followed_longer[:-1]
    return np.where(is_censored, np.nan, np.cumprod(np.r_[1, growth])[day])
