"""Groups of equal size, such as quintiles."""

import numpy as np

from sepsimart.python_assets.arrays import Floats, Ints


def rank_bins(ranks: Floats, n_bins: int) -> Ints:
    """Equal-sized bins from 0, by average rank, so that equal values share a bin."""
    return (n_bins * (2 * ranks - 1) // (2 * len(ranks))).astype(np.int64)
