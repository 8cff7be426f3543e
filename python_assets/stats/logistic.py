"""Unpenalised logistic regression on one or two terms.

It runs for every scorer, fold and subgroup, where a library's checks and set-up would cost more than the fit.
"""

import numpy as np
from scipy.special import expit

from sepsimart.python_assets.arrays import Floats


def separates(with_event: Floats, without: Floats) -> bool:
    """Whether these scores leave the likelihood without a maximum."""
    return bool(with_event.min() >= without.max() or with_event.max() <= without.min())


def information(design: Floats, weights: Floats) -> Floats:
    # einsum, since a threaded matrix product may add in another order with another number of threads.
    return np.asarray(np.einsum("in,jn->ij", design * weights, design))


def fit_logistic(design: Floats, events: Floats, counts: Floats | float = 1, offset: Floats | float = 0) -> Floats:
    """Newton's method. `design` has a row per term, and its terms should be of about unit size."""

    def log_odds(coefficients: Floats) -> Floats:
        return np.asarray(np.einsum("i,in->n", coefficients, design) + offset)

    def loss(coefficients: Floats) -> float:
        z = log_odds(coefficients)
        return float(np.sum(counts * (np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))) - events * z))

    beta = np.zeros(len(design))
    lowest = loss(beta)
    for _ in range(100):
        fitted = expit(log_odds(beta))
        gradient = np.einsum("in,n->i", design, events - counts * fitted)
        step = np.linalg.lstsq(information(design, counts * fitted * (1 - fitted)), gradient)[0]
        while np.abs(step).max() > 1e-3:
            if (reached := loss(beta + step)) <= lowest:
                lowest = reached
                break
            step /= 2
        beta += step
        if np.abs(step).max() < 1e-7:
            break
    return beta
