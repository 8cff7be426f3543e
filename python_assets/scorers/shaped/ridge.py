"""Logistic regression whose ridge penalties are chosen by marginal likelihood.

A penalty is the inverse of a prior variance. There is one variance for all the markers' trends, and one for each
marker's bends, drawn towards their common value. Each Newton step re-estimates them by MacKay's fixed point on the
Laplace approximation, so no cross-validation is needed. No library at hand fits grouped penalties this way.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri
from scipy.special import expit, logit

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.scorers.shaped.basis import N_SHAPES, Basis
from sepsimart.python_assets.stats.logistic import log_loss

# Variances of log-odds per standard deviation. The first two are fixed and weak.
INTERCEPT_VARIANCE = 10.0**2
INDEX_VARIANCE = 1.0
# These count as one coefficient's worth of evidence, so they matter only where the stays say little.
TREND_VARIANCE = 0.15**2
BEND_VARIANCE = 0.1**2
# A marker that separates the outcomes would otherwise drive its variance up without end.
MAX_VARIANCE = 2.0**2
MAX_STEPS = 30
UPDATES_PER_STEP = 5
TOLERANCE = 1e-3
THINNING = 10
MIN_EVENTS_TO_START = 1000


class RidgeFit(NamedTuple):
    coefficients: Floats
    effective_parameters: Floats
    """For each coefficient, how far the stays rather than the penalty set it, from 0 to 1."""


def fit_ridge(basis: Basis, outcome: Floats, weights: Floats) -> RidgeFit:
    """`weights` are what each stay counts for in the likelihood."""
    variances = _all_variances(TREND_VARIANCE, np.full(basis.n_markers, BEND_VARIANCE))
    some = slice(None, None, THINNING)
    if min(outcome[some].sum(), (1 - outcome[some]).sum()) >= MIN_EVENTS_TO_START:
        # A large cohort starts from the fit on a part of it, which halves the steps over all of its stays.
        coefficients = fit_ridge(basis.of_stays(some), outcome[some], weights[some]).coefficients
    else:
        coefficients = np.zeros(len(variances))
        coefficients[0] = logit(np.average(outcome, weights=weights))
    log_odds = basis.log_odds(coefficients)
    for _ in range(MAX_STEPS):
        gradient, information = _derivatives(basis, outcome, log_odds, weights)
        target = gradient + information @ coefficients
        for _ in range(UPDATES_PER_STEP):
            variances = _updated_variances(_solve(information, target, variances))
        proposal = _solve(information, target, variances)
        step = proposal.coefficients - coefficients
        change = basis.log_odds(step)
        current = _loss(log_odds, outcome, coefficients, variances, weights)
        while np.abs(step).max() > TOLERANCE and (
            _loss(log_odds + change, outcome, coefficients + step, variances, weights) > current
        ):
            step, change = step / 2, change / 2
        coefficients, log_odds = coefficients + step, log_odds + change
        if np.abs(step).max() <= TOLERANCE:
            break
    return RidgeFit(coefficients, proposal.effective_parameters)


def _derivatives(basis: Basis, outcome: Floats, log_odds: Floats, weights: Floats) -> tuple[Floats, Floats]:
    size = 2 + basis.n_markers * N_SHAPES
    gradient, information = np.zeros(size), np.zeros((size, size))
    for rows, block in basis.blocks():
        probability = expit(log_odds[rows])
        gradient += (weights[rows] * (outcome[rows] - probability)) @ block
        block *= np.sqrt(weights[rows] * probability * (1 - probability))[:, None]
        information += block.T @ block
    return gradient, information


def _solve(information: Floats, target: Floats, variances: Floats) -> RidgeFit:
    # The covariance is root.T @ root. Its diagonal alone costs a third of a whole inverse.
    root, _ = dtrtri(np.linalg.cholesky(information + np.diag(1 / variances)), lower=True)
    return RidgeFit(root @ target @ root, 1 - np.einsum("ij,ij->j", root, root) / variances)


def _updated_variances(fit: RidgeFit) -> Floats:
    squares = fit.coefficients[2:].reshape(-1, N_SHAPES) ** 2
    evidence = fit.effective_parameters[2:].reshape(-1, N_SHAPES)
    trend = (squares[:, 0].sum() + TREND_VARIANCE) / (evidence[:, 0].sum() + 1)
    common = (squares[:, 1:].sum() + BEND_VARIANCE) / (evidence[:, 1:].sum() + 1)
    # The common variance weighs as much as a marker's own bends can.
    n_bends = N_SHAPES - 1
    bends = (squares[:, 1:].sum(axis=1) + n_bends * common) / (evidence[:, 1:].sum(axis=1) + n_bends)
    return _all_variances(trend, bends)


def _all_variances(trend: float, bends: Floats) -> Floats:
    by_marker = np.column_stack([np.full(len(bends), trend), *[bends] * (N_SHAPES - 1)])
    return np.concatenate([[INTERCEPT_VARIANCE, INDEX_VARIANCE], np.minimum(by_marker, MAX_VARIANCE).ravel()])


def _loss(log_odds: Floats, outcome: Floats, coefficients: Floats, variances: Floats, weights: Floats) -> float:
    return log_loss(log_odds, weights * outcome, weights) + float(np.sum(coefficients**2 / variances)) / 2
