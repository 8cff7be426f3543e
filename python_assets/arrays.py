"""Array types, and the shape of a progress callback."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Progress = Callable[[str], None]


def or_ones(weights: Floats | None, like: Floats | Flags) -> Floats:
    """The weights, or a weight of 1 for each entry where there are none."""
    return np.ones(len(like)) if weights is None else np.asarray(weights, dtype=float)


def silent(message: str) -> None:
    """The progress callback of a caller who does not want any."""
