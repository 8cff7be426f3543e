"""The fitted course score, and its terms in NumPy. The result gate compares the SQL scores with these."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import model_validator

from sepsimart.python_assets.arrays import Floats, Ints
from sepsimart.python_assets.inputs.readings import Readings
from sepsimart.python_assets.scorers.course.summaries import BASELINE, Summaries, Summary, summarise, take
from sepsimart.python_assets.study.frozen import Strict

CELLS_PER_PART = 1_000_000
"""Stays times hours times variables that are summarised at once. Each cell has about ten summaries."""


def height(values: NDArray[Any], knots: list[float] | list[str], heights: list[float] | Floats) -> Floats:
    """Straight between knots and level beyond them. 0 for a missing value, or a level that is not among the knots."""
    if isinstance(knots[0], str):
        return np.asarray(np.append(heights, 0)[pd.Index(knots).get_indexer(pd.Index(values))])
    found = np.interp(values, np.asarray(knots), heights)
    found[np.isnan(found)] = 0
    return np.asarray(found)


class Curve(Strict):
    """What one summary of a variable adds to the log-odds."""

    variable: str
    summary: Summary
    knots: list[float] | list[str]
    """Rounded quantiles, or a category's levels."""
    contributions: list[float]
    normal_scores: list[float] | None = None
    """Only for the summary that stands for a numeric variable in its pairs."""

    @model_validator(mode="after")
    def _has_a_height_at_each_knot(self) -> Self:
        if not 1 < len(self.knots) == len(self.contributions) == len(self.normal_scores or self.knots):
            raise ValueError("a curve needs at least two knots, and a height at each")
        return self


class Pair(Strict):
    """A coefficient times two factors. Each is a variable's normal score, or 1 where a category has the level."""

    first: str
    first_level: str | None
    second: str
    second_level: str | None
    coefficient: float

    @property
    def term(self) -> str:
        return f"{self.first} × {self.second}"


class AnchorFit(Strict):
    """The model of one hour."""

    hour: int
    baseline: float
    effective_parameters: float
    curves: list[Curve]
    pairs: list[Pair]

    def parts(self, summaries: Summaries) -> Iterator[tuple[str, Floats]]:
        """What each curve and pair adds, with the term that it belongs to."""
        factors: dict[tuple[str, str | None], Floats] = {}
        for curve in self.curves:
            values = summaries[curve.variable][curve.summary]
            yield curve.variable, height(values, curve.knots, curve.contributions)
            if curve.normal_scores:
                factors[curve.variable, None] = height(values, curve.knots, curve.normal_scores)
            factors |= {(curve.variable, level): 1.0 * (values == level) for level in curve.knots if type(level) is str}
        for pair in self.pairs:
            first, second = factors[pair.first, pair.first_level], factors[pair.second, pair.second_level]
            yield pair.term, pair.coefficient * first * second


class CourseModel(Strict):
    start: int
    """The hour at which the window opens."""
    variables: list[str]
    fits: list[AnchorFit]
    """In order of hour. There are none where training lacked events or non-events."""
    threshold: float | None
    """The log-odds above which an hour is an alert."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for fit in self.fits:
            factors = {(curve.variable, None) for curve in fit.curves if curve.normal_scores}
            levels = {(curve.variable, knot) for curve in fit.curves for knot in curve.knots}
            paired = {(pair.first, pair.first_level) for pair in fit.pairs}
            paired |= {(pair.second, pair.second_level) for pair in fit.pairs}
            if {curve.variable for curve in fit.curves} - {BASELINE, *self.variables} or not paired <= factors | levels:
                raise ValueError("a curve or a pair is for no variable of the model")
        return self

    def terms(self, readings: Readings, positions: Ints, hours: Ints) -> pd.DataFrame:
        """A row for each position, at the hour beside it, and a column per term. A row adds up to the log-odds."""
        names = [BASELINE, *self.variables, *sorted({pair.term for fit in self.fits for pair in fit.pairs})]
        terms = np.full((len(positions), len(names)), np.nan, order="F")
        size = CELLS_PER_PART // len(self.variables)
        for rows in (slice(first, first + size) for first in range(0, len(positions) if self.fits else 0, size)):
            found = self._terms(summarise(readings, self.variables, positions[rows], hours[rows], self.start))
            for column, name in enumerate(names):
                terms[rows, column] = found[name]
        return pd.DataFrame(terms, columns=names)

    def log_odds(self, readings: Readings, positions: Ints, hours: Ints) -> Floats:
        # Summed term by term, so that a stay's score has the same bits alone or in a batch.
        return np.asarray(sum(self.terms(readings, positions, hours).to_numpy().T))

    def _terms(self, summaries: Summaries) -> dict[str, Floats]:
        """Between two anchor hours each term is a blend of their two fits. Beyond them it is the nearest one's."""
        hours = summaries[BASELINE]["hour"]
        terms: dict[str, Floats] = defaultdict(lambda: np.zeros(len(hours)))
        for fit, is_own in zip(self.fits, np.eye(len(self.fits)), strict=True):
            share = np.interp(hours, [each.hour for each in self.fits], is_own)
            rows = np.flatnonzero(share)
            own: dict[str, Floats | float] = {BASELINE: fit.baseline}
            for term, part in fit.parts(take(summaries, rows)) if len(rows) else ():
                own[term] = own.get(term, 0) + part
            for term, total in own.items():
                terms[term][rows] += share[rows] * total
        return terms
