"""Array types, and the shape of a progress callback."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Progress = Callable[[str], None]


def silent(message: str) -> None:
    """The progress callback of a caller who does not want any."""
