"""Unpenalised logistic regression, and the covariance of logistic coefficients. Penalised fits are a library's.

It runs for every scorer, fold and subgroup, where a library's checks and set-up would cost more than the fit.
A `design` has a row per term and a column per stay, and its terms should be of about unit size.
"""

import numpy as np
from scipy.special import expit

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.stats.repeats import sandwich


def separates(with_event: Floats, without: Floats) -> bool:
    """Whether these scores leave the likelihood without a maximum."""
    return bool(with_event.min() >= without.max() or with_event.max() <= without.min())


def standardise(matrix: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """Standardised columns, their means and their spreads. A constant column becomes 0."""
    varies = np.ptp(matrix, axis=0) > 0
    means = np.average(matrix, axis=0, weights=weights)
    spreads = np.where(varies, np.sqrt(np.average((matrix - means) ** 2, axis=0, weights=weights)), 1)
    return (matrix - means) / spreads * varies, means, spreads


def with_intercept(matrix: Floats) -> Floats:
    """The design for one term, or for a matrix with a column per term."""
    return np.vstack([np.ones(len(matrix)), matrix.T])


def log_loss(log_odds: Floats, events: Floats, counts: Floats | float) -> float:
    return float(np.sum(counts * (np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))) - events * log_odds))


def fit_logistic(design: Floats, events: Floats, counts: Floats | float = 1, offset: Floats | float = 0) -> Floats:
    """Newton's method. For weighted stays, `counts` are the weights and `events` the weights times the outcomes."""

    def loss(coefficients: Floats) -> float:
        return log_loss(coefficients @ design + offset, events, counts)

    beta = np.zeros(len(design))
    lowest = loss(beta)
    for _ in range(100):
        fitted = expit(beta @ design + offset)
        step = np.linalg.lstsq(_information(design, fitted, counts), design @ (events - counts * fitted))[0]
        while np.abs(step).max() > 1e-3:
            if (reached := loss(beta + step)) <= lowest:
                lowest = reached
                break
            step /= 2
        beta += step
        if np.abs(step).max() < 1e-7:
            break
    return beta


def covariance(design: Floats, log_odds: Floats, weights: Floats | float = 1, ridge: float = 0) -> Floats:
    """The inverse information, which is right for independent stays that all have the same weight."""
    information = _information(design, expit(log_odds), weights) + ridge * np.eye(len(design))
    return np.asarray(np.linalg.pinv(information))


def robust_covariance(
    design: Floats, log_odds: Floats, outcome: Floats, weights: Floats, patients: Ints, ridge: float = 0
) -> Floats:
    """The sandwich, which allows for weights and for patients with several stays."""
    scores = design * weights * (outcome - expit(log_odds))
    return sandwich(covariance(design, log_odds, weights, ridge) @ scores, patients)


def _information(design: Floats, fitted: Floats, counts: Floats | float) -> Floats:
    return np.asarray(design * (counts * fitted * (1 - fitted)) @ design.T)
