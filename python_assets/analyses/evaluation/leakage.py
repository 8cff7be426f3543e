"""How nearly one variable gives the outcome away, as one recorded after the event would."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.stats.delong import auroc
from sepsimart.python_assets.stats.sample import shortfall

MIN_EVENTS = 10
"""With fewer events or non-events, a variable can separate them by chance."""
MAX_CODES = 12
"""A number with this few values may be a list of codes, such as discharge destinations."""


def giveaway_auroc(values: "pd.Series[float] | pd.Series[str]", outcome: Floats) -> float:
    """The best AUROC of the value in either direction, of its levels, or of whether it was recorded at all."""
    is_recorded = values.notna().to_numpy()
    areas = [0.5]
    if _can_be_judged(outcome):
        areas.append(_either_way(is_recorded.astype(float), outcome))
    values, outcome = values[is_recorded], outcome[is_recorded]
    if _can_be_judged(outcome):
        level, levels = pd.factorize(values)
        if values.dtype != object:
            areas.append(_either_way(np.asarray(values, dtype=float), outcome))
        if values.dtype == object or len(levels) <= MAX_CODES:
            # Each stay gets the event rate of the other stays in its level. Including its own would make rare levels
            # look perfect.
            others, events = np.bincount(level)[level] - 1, np.bincount(level, outcome)[level] - outcome
            areas.append(auroc(np.where(others > 0, events / np.maximum(others, 1), outcome.mean()), outcome))
    return max(areas)


def _can_be_judged(outcome: Floats) -> bool:
    return not shortfall(len(outcome), int(outcome.sum()), MIN_EVENTS)


def _either_way(risk: Floats, outcome: Floats) -> float:
    return 0.5 + abs(auroc(risk, outcome) - 0.5)
