"""Rounds a cut point, so that it does not reveal the patients' values on either side."""

from math import ceil, log10


def roundest_between(low: float, high: float) -> float:
    """The number with the fewest digits strictly between these two; among several, the one nearest the middle."""
    middle, margin = float(low + high) / 2, (high - low) * 1e-3
    decimals = -ceil(log10(max(abs(low), abs(high)))) - 1
    while not low + margin <= (rounded := round(middle, decimals)) <= high - margin:
        decimals += 1
    return rounded + 0.0  # never -0.0
