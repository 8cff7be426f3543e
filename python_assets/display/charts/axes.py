"""The axis of a variable's values: logarithmic where they are skewed, as most laboratory results are."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

_MOST_TICKS, _LEAST_RATIO, _SKEWED_BELOW = 6, 5, 0.3
_FORMAT = ",.6~r"


def value_axis(values: "pd.Series[float]", title: str = "") -> dict[str, Any]:
    """The title, scale and axis of a channel. `values` are stays' values, or evenly spaced quantiles of them."""
    low, high, least = values.min(), values.max(), values[values > 0].min()
    is_skewed = values.median() - low < _SKEWED_BELOW * (high - low)
    if not (low >= 0 and high >= _LEAST_RATIO * least and is_skewed):
        scale = alt.Scale(zero=False, nice=False, padding=4)
        return {"title": title or None, "scale": scale, "axis": alt.Axis(tickCount=5, format=_FORMAT)}
    if low > 0:
        scale, ticks = alt.Scale(type="log", nice=False, padding=4), _ticks(low, high)
    else:
        # This scale is linear near 0, which has no logarithm.
        bend = float(max(least, values.median() / 10))
        scale, ticks = alt.Scale(type="symlog", constant=bend, nice=False), [0, *_ticks(bend, high)]
    axis = alt.Axis(values=ticks, labelExpr=f"format(datum.value, '{_FORMAT}')")
    return {"title": f"{title}, log scale" if title else "log scale", "scale": scale, "axis": axis}


def _ticks(low: float, high: float) -> list[float]:
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        round_numbers = (float(f"{digit}e{power}") for power in powers for digit in digits)
        if len(ticks := [tick for tick in round_numbers if low <= tick <= high]) <= _MOST_TICKS:
            break
    return ticks
