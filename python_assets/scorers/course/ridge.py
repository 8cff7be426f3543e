"""Ridge logistic regression whose prior variances are products of factors, one for each group of a coefficient.

The factors come from MacKay's updates on the Laplace approximation, as the shaped index's variances do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.blas import ssyrk
from scipy.linalg.lapack import strtri
from scipy.special import expit, logit

from sepsimart.python_assets.arrays import Flags, Floats, Ints
from sepsimart.python_assets.stats.logistic import log_loss

Matrix = NDArray[np.float32]
"""A row per coefficient and a column per stay. Single precision halves the time, and errs far less than sampling."""

PRIOR_EVIDENCE = 3
"""A factor of 1 counts as this many coefficients' worth of evidence, so a small cohort keeps the first variances."""
MAX_FACTOR = 500
"""A marker that separates the outcomes would otherwise drive its variance up without end."""
STAYS_PER_BLOCK = 1000
MAX_STEPS = 20
UPDATES_PER_STEP = 2
TOLERANCE = 0.05
"""Of a step's change in the log-odds, as a root mean square. The error after a Newton step is about its square."""


class Solution(NamedTuple):
    coefficients: Floats
    effective_parameters: Floats
    """For each coefficient, how far the stays rather than the prior set it, from 0 to 1."""


class Quadratic(NamedTuple):
    """The log-likelihood near some log-odds, as a function of the coefficients."""

    information: Matrix
    """Only its lower triangle is filled."""
    target: Floats

    @classmethod
    def around(cls, log_odds: Floats, design: Matrix, outcome: Floats, weights: Floats) -> "Quadratic":
        probability = expit(log_odds)
        spread = weights * probability * (1 - probability)
        roots, information = np.sqrt(spread, dtype=np.float32), np.zeros((len(design),) * 2, np.float32, order="F")
        for stays in (slice(first, first + STAYS_PER_BLOCK) for first in range(0, len(outcome), STAYS_PER_BLOCK)):
            block = design[:, stays] * roots[stays]
            information = ssyrk(1, block.T, beta=1, c=information, trans=True, lower=True, overwrite_c=True)
        working = spread * log_odds + weights * (outcome - probability)
        return cls(information, (design @ working.astype(np.float32)).astype(float))

    def keeping(self, kept: Flags) -> "Quadratic":
        return Quadratic(self.information[np.ix_(kept, kept)], self.target[kept])

    def solve(self, variances: Floats) -> Solution:
        precision = self.information.copy(order="F")
        precision[np.diag_indices_from(precision)] += 1 / variances
        root = cholesky(precision, lower=True, overwrite_a=True, check_finite=False)
        coefficients = cho_solve((root, True), self.target.astype(np.float32), check_finite=False)
        inverse, _ = strtri(root, lower=True, overwrite_c=True)
        return Solution(coefficients.astype(float), (1 - np.einsum("ij,ij->j", inverse, inverse) / variances).clip(0))


def updated(
    variances: Floats, first: Floats, factors: Sequence[Floats], groups: Sequence[Ints], fit: Solution
) -> Floats:
    """The next variances. `factors` change in place, each in turn. Group 0 keeps its factor of 1."""
    for factor, group in zip(factors, groups, strict=True):
        squares = factor * np.bincount(group, fit.coefficients**2 / variances)
        factor[1:] = ((squares + PRIOR_EVIDENCE) / (np.bincount(group, fit.effective_parameters) + PRIOR_EVIDENCE))[1:]
        product = np.prod([each[members] for each, members in zip(factors, groups, strict=True)], axis=0)
        variances = first * np.minimum(product, MAX_FACTOR)
    return variances


def fit_grouped_ridge(
    design: Matrix, outcome: Floats, weights: Floats, first: Floats, groups: Sequence[Ints]
) -> tuple[Floats, Floats]:
    """The coefficients and their prior variances, which start at `first`. The design's first row is the constant."""

    def log_odds_of(coefficients: Floats) -> Floats:
        return np.asarray(coefficients.astype(np.float32) @ design, dtype=float)

    def loss(coefficients: Floats) -> float:
        penalty = float(np.sum(coefficients**2 / variances)) / 2
        return log_loss(log_odds_of(coefficients), weights * outcome, weights) + penalty

    variances, factors = first, [np.ones(group.max() + 1) for group in groups]
    coefficients = np.zeros(len(design))
    coefficients[0] = logit(np.average(outcome, weights=weights))
    for _ in range(MAX_STEPS):
        quadratic = Quadratic.around(log_odds_of(coefficients), design, outcome, weights)
        for _ in range(UPDATES_PER_STEP - 1):
            variances = updated(variances, first, factors, groups, quadratic.solve(variances))
        fit = quadratic.solve(variances)
        step, current = fit.coefficients - coefficients, loss(coefficients)
        while (change := np.sqrt(np.mean(log_odds_of(step) ** 2))) > TOLERANCE and loss(coefficients + step) > current:
            step /= 2
        coefficients = coefficients + step
        variances = updated(variances, first, factors, groups, fit)
        if change <= TOLERANCE:
            break
    return coefficients, variances
