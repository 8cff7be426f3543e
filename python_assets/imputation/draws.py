"""Random numbers that depend on a stay's own values and on nothing else in its batch."""

import numpy as np
from numpy.typing import NDArray

from sepsimart.python_assets.arrays import Floats

Keys = NDArray[np.uint64]


def stay_keys(codes: Floats, seed: int) -> Keys:
    """A hash of each stay's values, given as (variables, stays)."""
    # Single precision, so that the last bits of a unit conversion change no draw. Adding 0 turns -0 into 0.
    with np.errstate(over="ignore"):
        values = np.where(np.isnan(codes), np.inf, codes + 0.0).astype(np.float32)
    keys = np.full(codes.shape[1], seed, dtype=np.uint64)
    for bits in values.view(np.uint32):
        keys = _scramble(_scramble(keys) ^ bits)
    return keys


def uniform(keys: Keys, draw: int) -> Floats:
    """For each stay, its random number in [0, 1) with the index `draw`."""
    return np.asarray((_scramble(keys + np.uint64(draw)) >> np.uint64(11)) * 2.0**-53)


def _scramble(keys: Keys) -> Keys:
    """The SplitMix64 mixer. NumPy's generators cannot be seeded stay by stay without a Python loop."""
    keys = keys + np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))
