"""Fits the course score at a few anchor hours, and chooses the pairs that all of them share."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.inputs.cohort import Cohort
from sepsimart.python_assets.scorers.course.basis import DECIMALS, LEVEL_SCALE, Basis, Shapes
from sepsimart.python_assets.scorers.course.follow_up import every_hour, outcomes_at
from sepsimart.python_assets.scorers.course.model import AnchorFit, CourseModel, Pair
from sepsimart.python_assets.scorers.course.ridge import Matrix, Quadratic, fit_grouped_ridge, updated
from sepsimart.python_assets.scorers.course.summaries import summarise
from sepsimart.python_assets.stats.decision import fit_decision
from sepsimart.python_assets.study.settings import IndexSettings

ANCHOR_SHARES = (1, 1 / 2, 1 / 4, 1 / 12, 0)
"""Of the window. The anchors are closer at its start, where each hour adds most."""
MAX_ROWS_PER_OUTCOME = 15_000
HINDSIGHT = 0.3
"""An earlier hour's target is this share of the risk at the last anchor, and for the rest the outcome itself."""
MAX_PAIRS = 20
EVENTS_PER_PAIR = 20
MIN_EVENTS_FOR_PAIRS = 100
MAX_PAIRED_VARIABLES = 24
MAX_PAIRED_LEVELS = 8
PAIR_VARIANCE = 0.025**2


@dataclass(frozen=True)
class Recipe:
    window: tuple[int, int]
    within_hours: int | None = None
    index: IndexSettings = IndexSettings()  # noqa: RUF009 (it is frozen)
    seed: int = 0

    @property
    def first_hour(self) -> int:
        return max(self.window[0], 0) + 1

    @property
    def anchors(self) -> list[int]:
        """The latest first."""
        zero = self.first_hour - 1
        return sorted({zero + max(ceil((self.window[1] - zero) * share), 1) for share in ANCHOR_SHARES}, reverse=True)


class Sample(NamedTuple):
    """What one anchor is fitted on: rows of the training stays, each at an hour."""

    anchor: int
    rows: Ints
    hours: Ints
    outcome: Floats
    weights: Floats


class Candidate(NamedTuple):
    """An anchor's fit with every pair that it could have. The pairs' coefficients come last."""

    anchor: int
    basis: Basis
    quadratic: Quadratic
    variances: Floats
    pairs: list[Pair]
    strengths: "Counter[str]"
    """By pair, the mean square of what it adds to the log-odds."""


def fit_course(stays: Cohort, recipe: Recipe, anchors: Sequence[int]) -> CourseModel:
    assert stays.readings
    variables, start = list(stays.predictors.columns), recipe.window[0]
    samples = [sample for sample in _samples(stays, recipe, anchors) if 0 < sample.outcome.sum() < len(sample.rows)]
    if not samples:
        return CourseModel(start=start, variables=variables, fits=[], threshold=None)
    n_events = max(len(np.unique(stays.patients[sample.rows[sample.outcome == 1]])) for sample in samples)
    n_pairs = min(n_events // EVENTS_PER_PAIR, MAX_PAIRS) if n_events >= MIN_EVENTS_FOR_PAIRS else 0
    candidates, log_odds, hindsight = [], [], np.full(len(stays), np.nan)
    for sample in samples:
        summaries = summarise(stays.readings, variables, stays.stays.index.to_numpy()[sample.rows], sample.hours, start)
        basis = Basis(summaries, stays.panel, stays.patients[sample.rows], sample.outcome, recipe.index)
        # The later risk is the outcome's expected value with less noise, so the earlier fits learn more from each stay.
        target = sample.outcome + HINDSIGHT * np.nan_to_num(hindsight[sample.rows] - sample.outcome)
        candidate, fitted = _fit_anchor(sample, basis, target, has_pairs=n_pairs > 0)
        # In a sample that was drawn by outcome, the later risks no longer average to the outcome.
        if not candidates and np.bincount(sample.outcome.astype(int)).max() < MAX_ROWS_PER_OUTCOME:
            hindsight[sample.rows] = expit(fitted)
        candidates.append(candidate)
        log_odds.append(fitted)
    strengths = sum((candidate.strengths for candidate in candidates), Counter[str]())
    chosen = {term for term, _ in strengths.most_common(n_pairs)}
    outcome, weights = (np.concatenate([getattr(each, name) for each in samples]) for name in ("outcome", "weights"))
    threshold = fit_decision(np.concatenate(log_odds), outcome, weights, is_log_odds=True).threshold
    fits = [_with_pairs(candidate, chosen) for candidate in reversed(candidates)]
    return CourseModel(start=start, variables=variables, fits=fits, threshold=round(threshold, 2))


def _samples(stays: Cohort, recipe: Recipe, anchors: Sequence[int]) -> Iterator[Sample]:
    last_hours, rng = stays.stays["last_hour"].to_numpy(dtype=np.int64), np.random.default_rng(recipe.seed)
    for anchor in anchors[:1] if recipe.within_hours else anchors:
        if recipe.within_hours:
            # Few events follow any one hour, so one fit serves all hours. A stay is in it once every `within_hours`,
            # which counts each event once, and the stays take turns, so that every hour is in it.
            step = min(recipe.within_hours, anchor - recipe.first_hour + 1)
            rows, hours = every_hour(last_hours, recipe.first_hour + rng.permutation(len(stays)) % step, step)
        else:
            rows = np.flatnonzero(last_hours >= anchor)
            hours = np.full(len(rows), anchor)
        outcome, weights = outcomes_at(stays.stays, rows, hours, recipe.window[1], recipe.within_hours)
        kept, weights = _thinned(outcome, weights, rng)
        if len(kept):
            # A patient's stays are not independent evidence, so together the stays count as many as the patients.
            weights *= len(np.unique(stays.patients[rows[kept]])) / len(np.unique(rows[kept]))
            yield Sample(anchor, rows[kept], hours[kept], outcome[kept], weights)


def _thinned(outcome: Floats, weights: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """The rows with a known outcome, or a sample of them where there are many. Their weights keep the event rate."""
    sides = [np.flatnonzero(outcome == side) for side in (0, 1)]
    thinning = np.array([max(len(side) / MAX_ROWS_PER_OUTCOME, 1) for side in sides])
    kept = np.sort(np.concatenate([rng.permutation(side)[:MAX_ROWS_PER_OUTCOME] for side in sides]))
    scaled = weights[kept] * thinning[outcome[kept].astype(int)] / thinning.min()
    return kept, scaled / weights[kept].mean() if len(kept) else scaled


def _fit_anchor(sample: Sample, basis: Basis, target: Floats, *, has_pairs: bool) -> tuple[Candidate, Floats]:
    """The curves are fitted first. One more Newton step adds the pairs. Also gives the curves' log-odds."""
    design, groups = basis.design, [basis.kinds, basis.owners]
    del basis.design  # only the small tables are kept until the pairs are chosen
    coefficients, variances = fit_grouped_ridge(design, target, sample.weights, basis.variances, groups)
    log_odds = (coefficients.astype(np.float32) @ design).astype(float)
    sizes = np.bincount(basis.owners, coefficients**2)[1:]
    by_size = dict(zip(dict.fromkeys(shapes.variable for shapes in basis.shapes), sizes, strict=True))
    paired = [each for each in basis.shapes if has_pairs and each.is_paired and not _has_many_levels(each)]
    paired = sorted(paired, key=lambda shapes: -by_size[shapes.variable])[:MAX_PAIRED_VARIABLES]
    products = dict(_products(sorted(paired, key=lambda shapes: shapes.variable)))
    quadratic = Quadratic.around(log_odds, np.vstack([design, *products.values()]), target, sample.weights)
    variances = first = np.append(variances, np.full(len(products), PAIR_VARIANCE))
    strengths = Counter[str]()
    if products:
        is_pair, factors = (np.arange(len(first)) >= len(design)).astype(np.int64), [np.ones(2)]
        variances = updated(variances, first, factors, [is_pair], quadratic.solve(variances))
        fitted = quadratic.solve(variances).coefficients[len(design) :]
        for (pair, values), coefficient in zip(products.items(), fitted, strict=True):
            strengths[pair.term] += coefficient**2 * values.var()
    return Candidate(sample.anchor, basis, quadratic, variances, list(products), strengths), log_odds


def _has_many_levels(shapes: Shapes) -> bool:
    return shapes.is_category and len(shapes.knots) > MAX_PAIRED_LEVELS


def _products(paired: Sequence[Shapes]) -> Iterator[tuple[Pair, Matrix]]:
    def factors(shapes: Shapes) -> list[tuple[str, str | None, Matrix]]:
        if not shapes.is_category:
            return [(shapes.variable, None, shapes.of_stays(shapes.table[:, :1])[0])]
        indicators = shapes.of_stays(LEVEL_SCALE * np.eye(len(shapes.knots)))
        return [(shapes.variable, str(level), row) for level, row in zip(shapes.knots, indicators, strict=True)]

    for both in combinations(map(factors, paired), 2):
        for (first, first_level, left), (second, second_level, right) in product(*both):
            # Until it is fitted, the coefficient is the scale of its row in the design.
            scale = float(LEVEL_SCALE ** ((first_level is not None) + (second_level is not None)))
            names = {"first": first, "first_level": first_level, "second": second, "second_level": second_level}
            yield Pair(**names, coefficient=scale), left * right


def _with_pairs(candidate: Candidate, chosen: set[str]) -> AnchorFit:
    n_own = len(candidate.variances) - len(candidate.pairs)
    kept = np.array([True] * n_own + [pair.term in chosen for pair in candidate.pairs])
    coefficients, effective = candidate.quadratic.keeping(kept).solve(candidate.variances[kept])
    pairs = [
        pair.model_copy(update={"coefficient": round(float(pair.coefficient * fitted), DECIMALS)})
        for pair, fitted in zip(
            (each for each in candidate.pairs if each.term in chosen), coefficients[n_own:], strict=True
        )
    ]
    return AnchorFit(
        hour=candidate.anchor,
        baseline=round(float(coefficients[0]), DECIMALS),
        effective_parameters=round(float(effective[1:].sum()), 1),
        curves=candidate.basis.curves(coefficients, {name for pair in pairs for name in (pair.first, pair.second)}),
        pairs=pairs,
    )
