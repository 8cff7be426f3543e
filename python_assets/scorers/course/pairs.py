"""Fits one anchor hour with every pair that it could have, and again with those that were chosen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.scorers.course.basis import DECIMALS, LEVEL_SCALE, Basis, Shapes
from sepsimart.python_assets.scorers.course.model import AnchorFit, Pair
from sepsimart.python_assets.scorers.course.ridge import (
    MAX_FACTOR,
    PRIOR_EVIDENCE,
    Matrix,
    Quadratic,
    fit_grouped_ridge,
)

MAX_PAIRS = 20
EVENTS_PER_PAIR = 15
MIN_EVENTS = 100
MAX_PAIRED_VARIABLES = 24
MAX_PAIRED_LEVELS = 8
PAIR_VARIANCE = 0.025**2
N_UPDATES = 3


class Draft(NamedTuple):
    """The pairs' coefficients come after the curves'."""

    hour: int
    basis: Basis
    quadratic: Quadratic
    variances: Floats
    pairs: list[Pair]
    """Each coefficient is still the scale of its row in the design."""
    strengths: Counter[str]
    """By term, the variance of what a pair adds to the log-odds."""

    def with_only(self, terms: set[str]) -> AnchorFit:
        n_own = len(self.variances) - len(self.pairs)
        kept = np.array([True] * n_own + [pair.term in terms for pair in self.pairs])
        coefficients, effective = self.quadratic.keeping(kept).solve(self.variances[kept])
        chosen = (pair for pair in self.pairs if pair.term in terms)
        pairs = [
            pair.model_copy(update={"coefficient": round(pair.coefficient * fitted, DECIMALS)})
            for pair, fitted in zip(chosen, coefficients[n_own:].tolist(), strict=True)
        ]
        return AnchorFit(
            hour=self.hour,
            baseline=round(float(coefficients[0]), DECIMALS),
            effective_parameters=round(float(effective[1:].sum()), 1),
            curves=self.basis.curves(coefficients, {name for pair in pairs for name in (pair.first, pair.second)}),
            pairs=pairs,
        )


def pairs_allowed(n_events: int) -> int:
    return min(n_events // EVENTS_PER_PAIR, MAX_PAIRS) if n_events >= MIN_EVENTS else 0


def draft_fit(hour: int, basis: Basis, target: Floats, weights: Floats, *, has_pairs: bool) -> tuple[Draft, Floats]:
    """The curves are fitted first, and one more Newton step adds the pairs. Also gives the curves' log-odds."""
    design = basis.design()
    coefficients, variances = fit_grouped_ridge(design, target, weights, basis.variances, [basis.kinds, basis.owners])
    log_odds = (coefficients.astype(np.float32) @ design).astype(float)
    products = dict(_products(_paired(basis, coefficients))) if has_pairs else {}
    quadratic = Quadratic.around(log_odds, np.vstack([design, *products.values()]), target, weights)
    pairs, strengths = list(products), Counter[str]()
    if pairs:
        variances = _with_pair_variances(quadratic, variances, pairs)
        fitted = quadratic.solve(variances).coefficients[len(design) :]
        for (pair, values), coefficient in zip(products.items(), fitted, strict=True):
            strengths[pair.term] += coefficient**2 * values.var()
    return Draft(hour, basis, quadratic, variances, pairs, strengths), log_odds


def _paired(basis: Basis, coefficients: Floats) -> list[Shapes]:
    """The variables that matter most by themselves, in order of name."""
    sizes = {shapes.variable: 0.0 for shapes in basis.shapes}
    for shapes, curve in zip(basis.shapes, basis.curves(coefficients, set()), strict=True):
        sizes[shapes.variable] += float(np.sqrt(shapes.counts @ np.square(curve.contributions)))
    able = [each for each in basis.shapes if each.is_paired]
    able = [each for each in able if not each.is_category or len(each.knots) <= MAX_PAIRED_LEVELS]
    largest = sorted(able, key=lambda shapes: -sizes[shapes.variable])[:MAX_PAIRED_VARIABLES]
    return sorted(largest, key=lambda shapes: shapes.variable)


def _products(paired: Sequence[Shapes]) -> Iterator[tuple[Pair, Matrix]]:
    def factors(shapes: Shapes) -> list[tuple[str, str | None, Matrix]]:
        if not shapes.is_category:
            return [(shapes.variable, None, shapes.of_stays(shapes.table[:, :1])[0])]
        indicators = shapes.of_stays(LEVEL_SCALE * np.eye(len(shapes.knots)))
        return [(shapes.variable, str(level), row) for level, row in zip(shapes.knots, indicators, strict=True)]

    for both in combinations(map(factors, paired), 2):
        for (first, first_level, left), (second, second_level, right) in product(*both):
            scale = float(LEVEL_SCALE ** ((first_level is not None) + (second_level is not None)))
            pair = Pair(
                first=first, first_level=first_level, second=second, second_level=second_level, coefficient=scale
            )
            yield pair, left * right


def _with_pair_variances(quadratic: Quadratic, of_curves: Floats, pairs: Sequence[Pair]) -> Floats:
    """A pair's variance is a common factor times a factor for each of its two variables, by MacKay's updates."""
    owners, names = pd.factorize(pd.Series([pair.first for pair in pairs] + [pair.second for pair in pairs]))
    common, factors, own = 1.0, np.ones(len(names)), slice(len(of_curves), None)
    variances = np.append(of_curves, np.full(len(pairs), PAIR_VARIANCE))
    for _ in range(N_UPDATES):
        coefficients, effective = quadratic.solve(variances)
        squares, evidence = coefficients[own] ** 2 / variances[own], effective[own]
        growth = (common * squares.sum() + PRIOR_EVIDENCE) / (evidence.sum() + PRIOR_EVIDENCE) / common
        own_squares, own_evidence = (np.bincount(owners, np.tile(each, 2)) for each in (squares / growth, evidence))
        common, factors = common * growth, (factors * own_squares + 1) / (own_evidence + 1)
        variances[own] = PAIR_VARIANCE * np.minimum(common * factors[owners].reshape(2, -1).prod(axis=0), MAX_FACTOR)
    return variances
