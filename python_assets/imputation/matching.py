"""Predictive mean matching for one variable. The first axis of every array is the chain."""

import numpy as np

from sepsimart.python_assets.arrays import Floats, Ints

N_DONORS = 5
RIDGE = 1e-5
"""As in R's mice. It keeps collinear terms solvable."""


def cross_products(terms: Floats) -> Floats:
    """Each chain's X'X, with the column sums of X as an extra last row. `terms` has the shape (chains, stays, terms).

    The results for two sets of stays add up to the result for both.
    """
    return np.concatenate([terms.mT @ terms, np.ones((1, terms.shape[1])) @ terms], axis=1)


def draw_regression(
    products: Floats, n_donors: int, own: slice, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Bayesian linear regression of a variable's own terms on the others, from the donors' `cross_products`.

    Returns the least-squares coefficients, and a posterior draw of the intercept and the coefficients.
    """
    n_chains, _, n_terms = products.shape
    means = products[:, -1] / n_donors
    scatter = products[:, :-1] - n_donors * means[:, :, None] * means[:, None, :]
    variation = np.diagonal(scatter, axis1=1, axis2=2)
    is_used = variation > 1e-9 * n_donors
    is_used[:, own] = False
    normal = scatter * is_used[:, :, None] * is_used[:, None, :]
    normal += np.eye(n_terms) * np.where(is_used, RIDGE * variation, 1)[:, None, :]
    cross, total = scatter[:, :, own] * is_used[:, :, None], scatter[:, own, own]
    slopes = np.linalg.solve(normal, cross)
    explained = cross.mT @ slopes
    scores = _best_predicted_scores(explained, total)
    fitted = (slopes @ scores)[..., 0]

    residual = np.maximum((scores.mT @ (total - explained) @ scores)[:, 0, 0], 0)
    sigma = np.sqrt(residual / rng.chisquare(np.maximum(n_donors - is_used.sum(axis=1) - 1, 1)))
    noise = np.linalg.solve(np.linalg.cholesky(normal).mT, rng.standard_normal((n_chains, n_terms, 1)))[..., 0]
    drawn = (fitted + sigma[:, None] * noise) * is_used
    shift = sigma * rng.standard_normal(n_chains) / np.sqrt(n_donors)
    intercept = shift + ((fitted - drawn) * means).sum(axis=1)
    return fitted, intercept, drawn


def _best_predicted_scores(explained: Floats, total: Floats) -> Floats:
    """Levels have no order, so a category is matched on its first canonical variate, as in R's mice."""
    if total.shape[1] <= 1:
        return np.ones((*total.shape[:2], 1))
    whiten = np.linalg.inv(np.linalg.cholesky(total + RIDGE * np.eye(total.shape[1])))
    scores = whiten.mT @ np.linalg.eigh(whiten @ explained @ whiten.mT).eigenvectors[:, :, -1:]
    return np.asarray(scores * np.where(scores[:, :1] < 0, -1, 1))


def match(donors: Floats, recipients: Floats, rng: np.random.Generator) -> Ints:
    """For each recipient's prediction, one of the five donors with the nearest ones."""
    width = min(N_DONORS, donors.shape[1])
    chosen = rng.integers(width, size=recipients.shape)
    for predictions, wanted, choice in zip(donors, recipients, chosen, strict=True):
        order = np.argsort(predictions)
        ranked = predictions[order]
        # The window of nearest donors moves up by one at each of these midpoints. Sorted values are found faster.
        ascending = np.argsort(wanted)
        choice[ascending] += np.searchsorted((ranked[:-width] + ranked[width:]) / 2, wanted[ascending])
        if not (is_new := np.append(True, ranked[1:] != ranked[:-1])).all():
            # Draw among all who tie; otherwise a few donors would serve every recipient.
            tie, starts = np.cumsum(is_new) - 1, np.flatnonzero(np.append(is_new, True))
            choice[:] = rng.integers(starts[tie[choice]], starts[tie[choice] + 1])
            # Those who tie go in their own order, as after a stable sort, which takes ten times as long.
            order = np.sort(tie * len(order) + order) - tie * len(order)
        choice[:] = order[choice]
    return chosen
